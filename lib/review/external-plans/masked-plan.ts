import { blockAddress, parseAddress } from "@/lib/config/addresses/address";
import type { OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import type { ChangeSet } from "@/lib/review/change-set";
import type { DiagnosticView } from "@/lib/review/location";
import type { Redacted } from "@/lib/secrets/redacted";
import type { Value } from "@/lib/values/value";
import type { Declaration } from "./declarations";
import { withStandIns } from "./values";

export type Masked<Change> = Omit<Change, "before" | "after"> & Readonly<{ before: Redacted; after: Redacted }>;

type Named<Item> = readonly (readonly [string, Item])[];

/** All that is kept of an external plan. */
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
  /** The blocks that the plan leaves out, each with its name where that is known. */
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

export const changeSetOf = ({ changes, drift, outputs, dependencies }: MaskedPlan): ChangeSet => ({
  changes: changes.map(openChange),
  drift: drift.map(openChange),
  outputs: outputs.map(openChange),
  priorState: {
    records: new Map(dependencies.map(([key, dependencies]) => [key, { address: parseAddress(key), dependencies }])),
  },
});

export const blocksOf = (changes: readonly Pick<ResourceChange, "address">[]): Set<string> =>
  new Set(changes.map(({ address }) => blockAddress(address)));
