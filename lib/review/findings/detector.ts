import type { OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { Span } from "@/lib/hcl/source";
import type { Files } from "@/lib/language/files";
import type { Host, HostObject } from "@/lib/providers/docker/host";
import { withFlags } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import { children } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { nullOf, type Path, string, type Value } from "@/lib/values/value";
import type { Finding } from "./finding";

/** A plan to check. With only its changes, as for a plan made elsewhere, each check does what it can. */
export type PlanUnderReview = Readonly<{
  /** No-ops too. */
  changes: readonly ResourceChange[];
  /** All of the plan's changes, where `changes` has only those of one step. */
  wholePlan?: readonly ResourceChange[];
  outputs?: readonly OutputChange[];
  source?: LazyEvaluator;
  /** The root module's folder in the upload. */
  root?: string;
  /** By provider address. */
  hosts?: ReadonlyMap<string, Host>;
  /** The configuration's files, where the host does not have them. */
  upload?: Files;
  /** What an `upload` block's `source` is read from. */
  files?: Files;
  /** During an apply: the digests of what its steps upload, which the plan may not have known. */
  sent?: ReadonlySet<string>;
  /** The keys of the objects that stay until their block's new ones are there. */
  deletedLast?: ReadonlySet<string>;
  /** Every block that one depends on, however indirectly. */
  dependenciesOf?(block: string): readonly string[] | undefined;
  /** Whether an argument may refer to more than `dependenciesOf` knows of. */
  hidesReferences?(block: string, argument: string): boolean;
  /** For a plan made elsewhere: the blocks that it leaves out, each with its name as its `after`. */
  leftOut?: readonly ResourceChange[];
  /** Whether the old object, moved to the new one's address, would need no replacement. */
  survives?(old: ResourceChange, made: ResourceChange): Promise<boolean>;
}>;

export type Context = PlanUnderReview &
  Readonly<{
    /** `textAt`, fit for a message. */
    mention(value: Value, ...path: Path): string;
    /** Notes that something could not be checked. */
    skip(change: ResourceChange, reason: string): void;
    /** Asks the change's host. Where there is no answer, that is noted and this gives undefined. */
    ask<Answer>(change: ResourceChange, question: (host: Host) => Promise<Answer>): Promise<Answer | undefined>;
  }>;

export type Detection = Pick<Finding, "message" | "fix" | "moves" | "port" | "isUploaded" | "uploads"> &
  Readonly<{
    /** Instances of one block, or an address that is no resource's. */
    about: readonly ResourceChange[] | string;
    /** The name of the argument or block at fault, or its very place. */
    at?: string | Span;
    severity?: Finding["severity"];
  }>;

/** Checks see real values, so that a secret cannot hide a danger. A value that is not yet known raises nothing. */
export type Detector = Readonly<{
  code: string;
  severity: Finding["severity"];
  inspect(context: Context): Detection[] | Promise<Detection[]>;
}>;

export const creates = ({ action }: ResourceChange): boolean => action.includes("create");
export const deletes = ({ action }: ResourceChange): boolean => action.includes("delete");
export const writes = (change: ResourceChange): boolean => creates(change) || change.action === "update";

/** The same for two provider blocks that point at one host. */
export const hostKey = ({ hosts }: PlanUnderReview, { provider }: ResourceChange): string =>
  hosts?.get(provider)?.address ?? provider;

/** A known string, number or bool as text. */
export function textAt(value: Value, ...path: Path): string | undefined {
  const found = valueAt(value, path);
  if (!found || !("value" in found)) return undefined;
  return found.kind === "number" ? formatNumber(found.value) : String(found.value);
}

export function itemsAt(value: Value, ...path: Path): Value[] {
  const found = valueAt(value, path);
  return found ? children(found).map((item) => withFlags(item, found)) : [];
}

export type Leaf = Readonly<{
  /** The attributes and keys that lead to it, without positions. */ names: readonly string[];
  text: string;
  value: Value;
}>;

/** Every known string, number and bool in a value. */
export function leavesOf(value: Value, names: readonly string[] = []): Leaf[] {
  if ("entries" in value)
    return [...value.entries].flatMap(([name, child]) => leavesOf(withFlags(child, value), [...names, name]));
  if ("items" in value) return itemsAt(value).flatMap((item) => leavesOf(item, names));
  const text = textAt(value);
  return text === undefined ? [] : [{ names, text, value }];
}

/** The leaves of what the configuration sets. */
export const writtenLeaves = ({ after, configured }: ResourceChange, names = configured): Leaf[] =>
  names.flatMap((name) => leavesOf(valueAt(after, [name]) ?? nullOf(), [name]));

export const nameOfContainer = ({ mention }: Context, { name, stranger }: HostObject): string =>
  stranger ? `a container of ${stranger}` : `the container ${mention(string(name))}`;

const LONGEST_LIST = 5;

export function listed(names: readonly string[]): string {
  const rest = names.length - LONGEST_LIST;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...names.slice(0, LONGEST_LIST), `${rest} more`] : names);
}
