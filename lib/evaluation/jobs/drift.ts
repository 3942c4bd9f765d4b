import { compareAddresses } from "@/lib/config/addresses/address";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { findDrift } from "@/lib/engine/drift";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import type { DriftResult } from "@/lib/jobs/drift";
import type { EncodedState } from "@/lib/jobs/state";
import { isBuiltin } from "@/lib/providers/registry";
import { type ChangeView, viewChange } from "@/lib/review/diff/changes";
import { haltOf, withStatus } from "@/lib/review/diff/stopped";
import type { DiagnosticView } from "@/lib/review/location";
import type { StateRecord } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { children, mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { bool, type Value } from "@/lib/values/value";

/** What changes while all is well. A container's ports cannot be edited, so they differ only where Docker picks them. */
const VOLATILE: Readonly<Record<string, readonly string[]>> = {
  docker_container: ["network_data", "bridge", "exit_code", "ports"],
  docker_image: ["repo_digest"],
};

const livesOutside = ({ address, provider }: StateRecord): boolean =>
  address.mode === "managed" &&
  (address.type.startsWith("docker_") || !isBuiltin(parseProviderAddress(provider).source));

const isBlank = (value: Value): boolean =>
  value.kind === "null" ||
  (value.kind === "string"
    ? value.value === ""
    : ("items" in value || "entries" in value) && children(value).length === 0);

/** Plugins made with Terraform's older SDK create with null what they then read as empty. */
const withBlanksOf = (before: Value | undefined, after: Value): Value =>
  before && isBlank(before) && isBlank(after)
    ? before
    : mapChildren(after, (child, step) => withBlanksOf(before && valueAt(before, [step]), child));

function withoutNoise(change: ResourceChange): ResourceChange[] {
  const { address, action, before } = change;
  const is = (name: string, flag: boolean): boolean => sameValue(valueAt(before, [name]) ?? before, bool(flag));
  // A job that removes itself is meant to be gone.
  if (action === "delete") return is("rm", true) && is("must_run", false) ? [] : [change];
  // The exit code of a container that has stopped is news.
  const volatile = VOLATILE[address.type]?.filter((name) => name !== "exit_code" || !haltOf(change));
  const after = mapChildren(change.after, (value, name) =>
    volatile?.includes(String(name)) ? valueAt(before, [name])! : withBlanksOf(valueAt(before, [name]), value),
  );
  return sameValue(before, after) ? [] : [{ ...change, after }];
}

function failure(errors: readonly DiagnosticView[]): DriftResult {
  const outage = errors.find(({ code }) => code === "host-unreachable");
  return outage
    ? { status: "unreachable", reason: outage.detail }
    : { status: "failed", reason: `${errors[0].summary}: ${errors[0].detail}` };
}

export async function checkDrift(evaluation: Evaluation, encoded: EncodedState): Promise<DriftResult> {
  try {
    const environment = evaluation.environment();
    const snapshot = await openSnapshot(evaluation, environment, encoded);
    const outside = [...snapshot.state.records.values()].filter(livesOutside);
    const { drift, diagnostics } = await findDrift(environment, snapshot, outside);
    const errors = evaluation.view(diagnostics).filter(({ severity }) => severity === "error");
    if (errors.length > 0) return failure(errors);

    const view = (change: ResourceChange): ChangeView => {
      const { secrets, ...shown } = withStatus(viewChange(change, evaluation.redact), haltOf(change));
      return {
        ...shown,
        rows: shown.rows.filter((row) => (change.action === "delete" ? !row.folded : row.change !== "same")),
      };
    };
    const changes = drift.flatMap(withoutNoise).sort((a, b) => compareAddresses(a.address, b.address));
    return changes.length > 0 ? { status: "drifted", changes: changes.map(view) } : { status: "clean" };
  } catch (error) {
    return failure(evaluation.explain(error));
  }
}
