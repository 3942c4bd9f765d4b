import { changesSince, reconnect } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import { subjectOf } from "@/lib/review/analyse";
import { listed } from "@/lib/review/findings/detector";
import { dangerDetectors, findProblems, hostDetectors } from "@/lib/review/findings/find-problems";
import { type Finding, newSince, NOT_CHECKED } from "@/lib/review/findings/finding";
import type { Evaluation } from "./evaluation";

/** Keeps an apply to what its approvers saw. */
export type Guard = Readonly<{
  /** Looks at the host again. Throws a DiagnosticError if it cannot read what the plan touches. */
  whyStale(): Promise<string | undefined>;
  /** A value that was unknown to the approvers must not bring in a danger that they did not see. */
  beforeStep(change: ResourceChange): Promise<void>;
}>;

export async function guardOf(
  evaluation: Evaluation,
  environment: Environment,
  plan: Plan,
  approved: readonly Finding[],
): Promise<Guard> {
  const reconnection = await reconnect(environment, plan);
  const subject = subjectOf(plan, reconnection);
  const unapproved = newSince(approved);
  return {
    async whyStale() {
      const differences = await changesSince(plan, reconnection);
      if (differences.length > 0) return `Since this plan was made, the host has changed: ${listed(differences)}.`;
      const findings = await findProblems(subject, hostDetectors);
      for (const { code, message } of findings)
        if (code === NOT_CHECKED) evaluation.link.reporter.event({ kind: "progress", message });
      const [fresh] = unapproved(findings);
      return fresh && `Since this plan was made, ${fresh.address} has a new ${fresh.code} finding. ${fresh.message}`;
    },
    async beforeStep(change) {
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
