import { changesSince, reconnect } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import type { ApprovedPlan } from "@/lib/jobs/apply";
import { subjectOf } from "@/lib/review/analyse";
import { listed } from "@/lib/review/findings/detector";
import { changedUploads } from "@/lib/review/findings/detectors/changed-uploads";
import { dangerDetectors, findProblems, hostDetectors } from "@/lib/review/findings/find-problems";
import { type Finding, newSince, NOT_CHECKED } from "@/lib/review/findings/finding";
import { uploadsOf } from "@/lib/review/findings/uploaded-files";
import { Enforcer } from "@/lib/review/policies/enforcer";
import { blockedText } from "@/lib/review/policies/exceptions";
import { rulesOf } from "@/lib/review/policies/policy-set";
import { recordKey } from "@/lib/state/state";
import type { Evaluation } from "./evaluation";

/** Keeps an apply to what its approvers saw, and to the rules as they are now. */
export type Guard = Readonly<{
  /** Looks at the host again. Throws a DiagnosticError if it cannot read what the plan touches. */
  whyStale(): Promise<string | undefined>;
  /** A value that was unknown to the approvers must not bring in a danger that they did not see. */
  beforeStep(change: ResourceChange): Promise<void>;
  afterStep(change: ResourceChange): void;
  /** A program may write its files only as it stops. */
  afterSetAside(change: ResourceChange): Promise<void>;
}>;

function failIfBlocked(block: Finding | undefined, summary: string): void {
  if (block) fail(undefined, summary, `The plan could not tell this. ${blockedText(block)}`);
}

export async function guardOf(
  evaluation: Evaluation,
  environment: Environment,
  plan: Plan,
  { findings: approved, exceptions = [] }: ApprovedPlan,
): Promise<Guard> {
  const reconnection = await reconnect(environment, plan);
  const sent = new Set<string>();
  const subject = { ...subjectOf(plan, reconnection), sent };
  const unapproved = newSince(approved);
  const { policies } = evaluation.job;
  const enforcer =
    policies &&
    new Enforcer(
      rulesOf(policies),
      { workspace: policies.workspace, changes: plan.changes, findings: approved },
      exceptions,
    );
  const planned = new Map(plan.changes.map((change) => [recordKey(change), change]));

  async function guardUploads(step: ResourceChange): Promise<void> {
    const changes = [planned.get(recordKey(step))!];
    const [fresh] = unapproved(await findProblems({ ...subject, changes, wholePlan: plan.changes }, [changedUploads]));
    if (!fresh) return;
    const detail = `${fresh.address} has a data-loss finding that the plan could not show, so the apply has stopped. ${fresh.message} Plan again to review it.`;
    fail(undefined, "An uploaded file has just changed", detail);
  }

  return {
    afterSetAside: guardUploads,
    afterStep: (change) => failIfBlocked(enforcer?.afterStep(change), "A policy blocks what this step made"),
    async whyStale() {
      const block = enforcer?.atStart();
      if (block) return `The policies were asked again as its apply started. ${blockedText(block)}`;
      const differences = await changesSince(plan, reconnection);
      if (differences.length > 0) return `Since this plan was made, the host has changed: ${listed(differences)}.`;
      const findings = await findProblems(subject, hostDetectors);
      for (const { code, message } of findings)
        if (code === NOT_CHECKED) evaluation.link.reporter.event({ kind: "progress", message });
      const [fresh] = unapproved(findings);
      return fresh && `Since this plan was made, ${fresh.address} has a new ${fresh.code} finding. ${fresh.message}`;
    },
    async beforeStep(change) {
      failIfBlocked(enforcer?.beforeStep(change), "A policy blocks this step");
      if (change.address.type === "docker_container")
        for (const { digest } of uploadsOf(change, subject.files).next) if (digest) sent.add(digest);
      await guardUploads(change);
      const fresh = unapproved(await findProblems({ ...subject, changes: [change] }, dangerDetectors));
      if (fresh.length === 0) return;
      const messages = fresh.map(({ message }) => message).join(" ");
      fail(
        undefined,
        "This step was not approved",
        `Now that its values are known, ${fresh[0].address} has a danger that the plan could not show. ${messages} Plan again to review it.`,
      );
    },
  };
}
