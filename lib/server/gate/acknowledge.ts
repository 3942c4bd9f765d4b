import { listed } from "@/lib/review/findings/detector";
import { foreseenFailures } from "@/lib/review/findings/finding";
import { refuse } from "@/lib/server/errors";
import type { Gate } from "./gate";

/** Refuses a plan that is expected to fail, unless its approver accepts that. Gives what to put on record then. */
export function acknowledgeErrors({ run }: Gate, isAccepted: boolean): string | undefined {
  const errors = [...new Set(foreseenFailures(run.findings).map(({ code, address }) => `${code} at ${address}`))];
  if (errors.length === 0) return undefined;
  if (!isAccepted)
    refuse("conflict", `This plan is expected to fail: ${listed(errors)}. Say that you understand that, to go on.`);
  return `Understands that it is expected to fail: ${listed(errors)}.`;
}
