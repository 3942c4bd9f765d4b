import { isDeepStrictEqual } from "node:util";
import type { Execution } from "@/lib/engine/execution";
import type { Stored } from "@/lib/engine/provider";
import type { FlaggedObject } from "@/lib/engine/records";
import { type BlockSchema, isWriteOnly } from "@/lib/engine/schema/schema";
import { siteOf } from "@/lib/engine/walk/instance";
import type { Instance } from "@/lib/engine/walk/purpose";
import { keepConcealed } from "@/lib/secrets/spread";
import { sameValue } from "@/lib/values/compare";
import { sensitivePaths, withoutFlags } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { nullOf, type Path, type Value } from "@/lib/values/value";
import type { Follow } from "./changes";
import { ignoringChanges, keepingIgnored, propose } from "./proposal";

export type Diff = Readonly<{
  action: "create" | "no-op" | "update" | "replace";
  planned: FlaggedObject;
  /** As the provider got it: after `ignore_changes`. */
  config: Value;
  replacePaths: readonly Path[];
}>;

export const forProvider = (held: FlaggedObject): Stored => ({
  value: withoutFlags(held.value),
  private: held.private,
});

const at = (value: Value, path: Path): Value => valueAt(value, path) ?? nullOf();

const changedPaths = (schema: BlockSchema, prior: Value, planned: Value, paths: readonly Path[]): Path[] =>
  paths.filter((path) => !sameValue(at(prior, path), at(planned, path)) || isWriteOnly(schema, path));

const isSame = (prior: Value, planned: Value): boolean =>
  sameValue(prior, planned) && isDeepStrictEqual(sensitivePaths(prior), sensitivePaths(planned));

/** Asks the provider what it takes to get from the prior object to the configuration. For "replace", ask again without one. */
export function diff(
  execution: Execution,
  instance: Instance,
  written: Value,
  prior?: FlaggedObject,
  follows: readonly Follow[] = [],
): Promise<Diff> {
  const { schema, node, address, connection } = instance;
  const config = prior ? ignoringChanges(schema, node.resource.ignoreChanges, prior.value, written) : written;
  const stored = prior && forProvider(prior);
  const plain = withoutFlags(config);
  const needs = prior && follows.map(({ need }) => need);
  const change = { prior: stored, config: plain, proposed: propose(schema, stored?.value, plain), needs };
  const site = siteOf(instance, config, prior?.value ?? config);
  return execution
    .call(site, (context) => connection.provider.planChange(address.type, change, context))
    .then((answer) => {
      const value =
        answer.isLegacy && stored
          ? keepingIgnored(node.resource.ignoreChanges, stored.value, answer.value)
          : answer.value;
      const flagged = execution.restoreFlags(connection, schema, keepConcealed(value, prior?.value), config);
      const planned = { value: flagged, private: answer.private };
      if (!prior) return { action: "create", planned, config, replacePaths: [] };
      const replacePaths = changedPaths(schema, prior.value, flagged, answer.replacePaths);
      const action = replacePaths.length > 0 ? "replace" : isSame(prior.value, flagged) ? "no-op" : "update";
      return { action, planned, config, replacePaths };
    });
}

/** Where a value differs from what the approved plan knew of it, if anywhere. */
export function departure(approved: Value, actual: Value): Path | undefined {
  if (approved.kind === "unknown" || sameValue(approved, actual)) return undefined;
  if (approved.kind !== actual.kind) return [];
  if (approved.kind === "set" && actual.kind === "set") {
    // Unknown elements may have turned out equal, and they sort anew once known.
    const fits = (planned: Value, item: Value): boolean => !departure(planned, item);
    const isKept = approved.items.every((planned) => actual.items.some((item) => fits(planned, item)));
    const isCovered = actual.items.every((item) => approved.items.some((planned) => fits(planned, item)));
    return isKept && isCovered && actual.items.length <= approved.items.length ? undefined : [];
  }
  const steps = (value: Value): Path =>
    "items" in value ? [...value.items.keys()] : "entries" in value ? [...value.entries.keys()] : [];
  if (steps(approved).length === 0 || !isDeepStrictEqual(steps(approved), steps(actual))) return [];
  for (const step of steps(approved)) {
    const path = departure(valueAt(approved, [step])!, valueAt(actual, [step])!);
    if (path) return [step, ...path];
  }
  return undefined;
}
