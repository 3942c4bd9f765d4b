// The values that a rule reads: `change` and `run`.
import { blockAddress } from "@/lib/config/addresses/address";
import type { Action, ResourceChange } from "@/lib/engine/plan/changes";
import { deletes } from "@/lib/review/findings/detector";
import { mayEraseData } from "@/lib/review/findings/detectors/data-loss";
import type { Finding } from "@/lib/review/findings/finding";
import { recordKey } from "@/lib/state/state";
import { t } from "@/lib/values/type";
import { bool, object, string, tuple, unknown, type Value } from "@/lib/values/value";
import { EngineMounts, written } from "./facts";
import { PlanImages } from "./images";
import type { Rule, RuleAction } from "./rules";

const RULE_ACTIONS: Partial<Record<Action, RuleAction>> = {
  create: "create",
  update: "update",
  delete: "delete",
  "delete-create": "replace",
  "create-delete": "replace",
};

export type Subject = Readonly<{
  position: number;
  address: string;
  block: string;
  type: string;
  action: RuleAction;
  value: Value;
}>;

export type RunUnderRules = Readonly<{
  workspace: string;
  /** No-ops too. */
  changes: readonly ResourceChange[];
  /** What the detectors have found. */
  findings: readonly Finding[];
}>;

export class Subjects {
  private readonly byAddress = new Map<string, Subject>();
  private readonly images: PlanImages;
  private readonly mounts: EngineMounts;
  private readonly facts: (readonly [string, (change: ResourceChange) => Value])[];
  private readonly workspace: string;
  private whole?: Value;

  constructor({ workspace, changes, findings }: RunUnderRules, rules: readonly Rule[]) {
    const erasing = new Set(findings.flatMap(({ code, address }) => (code === "data-loss" ? address : [])));
    // One finding stands for all that a skipped check left out, so its address says nothing.
    const isUnchecked = findings.some(({ skipped }) => skipped?.includes("data-loss"));
    function erasesData(change: ResourceChange): Value {
      if (erasing.has(recordKey(change))) return bool(true);
      return isUnchecked && deletes(change) && mayEraseData(change) ? unknown(t.bool) : bool(false);
    }
    const texts = [...new Set(rules.map(({ span }) => span.file.text))];
    this.workspace = workspace;
    this.images = new PlanImages(changes);
    this.mounts = new EngineMounts(changes);
    // A fact is worked out only if some rule could name it. Members that come in key order need no sorting.
    this.facts = Object.entries<(change: ResourceChange) => Value>({
      erases_data: erasesData,
      image: (change) => this.images.of(change),
      mounts_engine: (change) => this.mounts.of(change),
      type: ({ address }) => string(address.type),
      written,
    }).filter(([name]) => name === "type" || texts.some((text) => text.includes(name)));
    for (const change of changes) this.put(change);
  }

  get all(): Subject[] {
    return [...this.byAddress.values()];
  }

  get run(): Value {
    return (this.whole ??= object({
      changes: tuple(this.all.map(({ value }) => value)),
      workspace: string(this.workspace),
    }));
  }

  /** Takes in a change, or what an apply has since learnt of one. A rule is asked only about what changes an object. */
  put(change: ResourceChange): Subject | undefined {
    const action = RULE_ACTIONS[change.action];
    if (!action || change.address.mode !== "managed") return undefined;
    const [address, { type }] = [recordKey(change), change.address];
    this.images.learn(change);
    this.mounts.learn(change);
    const value = object([
      ["action", string(action)],
      ["address", string(address)],
      ["after", change.after],
      ["before", change.before],
      ...this.facts.map(([name, workOut]) => [name, workOut(change)] as const),
    ]);
    const position = this.byAddress.get(address)?.position ?? this.byAddress.size;
    const subject = { position, address, block: blockAddress(change.address), type, action, value };
    this.byAddress.set(address, subject);
    this.whole = undefined;
    return subject;
  }
}
