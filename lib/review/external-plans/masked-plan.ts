import { blockAddress, parseAddress } from "@/lib/config/addresses/address";
import type { OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import type { DiagnosticView } from "@/lib/review/location";
import type { Redacted } from "@/lib/secrets/redacted";
import { emptyState, type StateRecord } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";
import type { Declaration } from "./declarations";
import { withStandIns } from "./values";

export type Masked<Change> = Omit<Change, "before" | "after"> & Readonly<{ before: Redacted; after: Redacted }>;

type Named<Item> = readonly (readonly [string, Item])[];

/** All that is kept of a plan made elsewhere. */
export type MaskedPlan = Readonly<{
  timestamp: string;
  applyable: boolean;
  changes: readonly Masked<ResourceChange>[];
  drift: readonly Masked<ResourceChange>[];
  outputs: readonly Masked<OutputChange>[];
  variables: Named<Redacted>;
  sensitiveNames: readonly string[];
  /** The results of the data sources that were read while planning, by address. */
  results: Named<Redacted>;
  declarations: readonly Declaration[];
  /** The blocks that it leaves out, each with its name where that is known. */
  leftOut: readonly Masked<ResourceChange>[];
  /** What state says that each instance depends on. */
  dependencies: Named<readonly string[]>;
  diagnostics: readonly DiagnosticView[];
}>;

export const openChange = <Rest>(
  change: Rest & Masked<object>,
): Omit<Rest, "before" | "after"> & { before: Value; after: Value } => ({
  ...change,
  before: withStandIns(change.before),
  after: withStandIns(change.after),
});

export const openValues = (values: Named<Redacted>): Map<string, Value> =>
  new Map(values.map(([name, value]) => [name, withStandIns(value)]));

function recordOf([key, dependencies]: MaskedPlan["dependencies"][number]): [string, StateRecord] {
  const blank = {
    provider: "",
    schemaVersion: 0,
    attributes: null,
    sensitivePaths: [],
    tainted: false,
    createBeforeDestroy: false,
  };
  return [key, { ...blank, address: parseAddress(key), dependencies }];
}

/** In the shape of our own plans, so that the same code reviews it. It has no order, and could never be applied. */
export const asPlan = (masked: MaskedPlan): Plan => ({
  options: { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [] },
  variables: openValues(masked.variables),
  ephemeralVariables: [],
  priorState: { ...emptyState(""), records: new Map(masked.dependencies.map(recordOf)) },
  revisedKeys: [],
  changes: masked.changes.map(openChange),
  drift: masked.drift.map(openChange),
  relevantAttributes: [],
  outputs: masked.outputs.map(openChange),
  checks: [],
  order: [],
  applyable: masked.applyable,
  timestamp: masked.timestamp,
});

export const blocksOf = (changes: readonly Pick<ResourceChange, "address">[]): Set<string> =>
  new Set(changes.map(({ address }) => blockAddress(address)));
