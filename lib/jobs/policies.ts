import type { Finding } from "@/lib/review/findings/finding";
import type { PolicySet } from "@/lib/review/policies/policy-set";

/** What is left of a plan's changes: they alone, the whole plan, or a MaskedPlan as JSON. */
export type StoredChanges = Readonly<{ packed: Uint8Array } | { encodedPlan: Buffer } | { maskedPlan: Buffer }>;

export type EarlierPlan = Readonly<{
  changes: StoredChanges;
  findings: readonly Finding[];
  /** For its graph. */
  reviewJson?: Buffer;
}>;

/** Rules on trial have not been saved, or audited, so they get no secret. */
export type RulesToAsk = Omit<PolicySet, "hash"> & Readonly<{ isTrial?: boolean }>;

export type StateAnswer = Readonly<{ findings: readonly Finding[]; failure?: string }>;
