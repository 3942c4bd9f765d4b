import { blockAddress, formatAddress, parseAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { listed } from "@/lib/review/findings/detector";
import type { DiagnosticView } from "@/lib/review/location";
import { type PlanJson, priorResources } from "./plan-json";

const warning = (summary: string, detail: string): DiagnosticView => ({ severity: "warning", summary, detail });

const failedChecks = ({ checks, errored }: PlanJson): DiagnosticView[] =>
  checks.flatMap(({ address: { kind }, instances }) =>
    instances
      .filter(({ status }) => status === "fail" || status === "error")
      .map(({ address, status, problems }) => ({
        severity: errored && kind !== "check" ? "error" : "warning",
        summary: `A condition of ${address.to_display} ${status === "fail" ? "does not hold" : "could not be evaluated"}`,
        detail: problems.map(({ message }) => message).join("\n") || "The plan does not give its message.",
        address: address.to_display,
      })),
  );

export const MAY_BE_PARTIAL = "This plan may cover only part of the configuration";

/** From 1.11 on, OpenTofu's plan shows a block that is not enabled as it shows one that was not targeted: not at all. */
function mayBeDisabled(plan: PlanJson, leftOut: readonly ResourceChange[]): boolean {
  const [major, minor] = plan.terraform_version.split(".").map(Number);
  if (plan.complete !== undefined || (major === 1 ? minor < 11 : major < 1)) return false;
  // An object whose block is not enabled would be deleted.
  const stored = new Set(priorResources(plan).map(({ address }) => blockAddress(parseAddress(address))));
  return !leftOut.some(({ address }) => stored.has(blockAddress(address)));
}

/** What a plan says besides its changes. */
export function noticesOf(plan: PlanJson, leftOut: readonly ResourceChange[]): DiagnosticView[] {
  const deferred = plan.deferred_changes.map(({ resource_change }) => resource_change.address);
  const missing = leftOut.map(({ address }) => formatAddress(address));
  const actions = plan.action_invocations.map(({ address }) => address);
  const notices = [
    plan.errored && {
      severity: "error" as const,
      summary: "Planning stopped at an error",
      detail:
        "These are only the changes found until then, and cannot be approved. The output of the plan command has the error.",
    },
    !plan.errored &&
      (plan.complete === false || missing.length > 0) &&
      (mayBeDisabled(plan, leftOut)
        ? warning(
            MAY_BE_PARTIAL,
            `It leaves out ${listed(missing)}. OpenTofu does not say whether a block is not enabled, or was not planned.`,
          )
        : warning(
            "This plan covers only part of the configuration",
            deferred.length > 0
              ? `It defers ${listed(deferred)} to a later plan.`
              : `It was made with -target or -exclude${missing.length > 0 ? `, and leaves out ${listed(missing)}` : ""}.`,
          )),
    actions.length > 0 &&
      warning("Its apply also invokes actions", `They are not among the changes: ${listed(actions)}.`),
  ];
  return [...notices.filter((notice) => notice !== false), ...failedChecks(plan)];
}
