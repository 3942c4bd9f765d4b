import type { ReactNode } from "react";
import type { RunPage } from "@/components/run/run-page";
import { Notice } from "@/components/ui/notice";
import type { Finding } from "@/lib/review/findings/finding";
import { covers, isBlock, unexcepted } from "@/lib/review/policies/exceptions";
import { allows } from "@/lib/server/access/permissions";
import { ExceptionText, GrantException, RevokeException } from "./exceptions";

type Props = Pick<RunPage, "run" | "role"> & Readonly<{ findings: readonly Finding[]; children: ReactNode }>;

/** What one rule has against a run, at one severity. The children list it. */
export function RuleNotice({ run, role, findings, children }: Props): ReactNode {
  const [{ rule = "" }, { workspace }] = [findings[0], run];
  const exceptions = run.exceptions.filter((one) => findings.some((finding) => covers(one, finding)));
  const blocks = unexcepted(findings, exceptions);
  const mayExcept = allows(role, "workspace.except");
  const addresses = blocks.flatMap(({ address }) => address || []);
  const isWaiting = run.status === "planned";
  const title = !isBlock(findings[0])
    ? "Warning from"
    : blocks.length === 0
      ? "Excepted from"
      : isWaiting
        ? "Blocked by"
        : run.planOnly
          ? "Would be blocked by"
          : "Breaks";
  const action = mayExcept && blocks.length > 0 && (isWaiting || (run.planOnly && addresses.length > 0)) && (
    <GrantException {...{ workspace, rule, addresses }} runId={isWaiting ? run.id : undefined} />
  );
  return (
    <Notice tone={blocks.length > 0 ? "red" : "amber"} action={action}>
      <b className="font-semibold text-tone">
        {title} the rule {rule}
      </b>
      {children}
      {isWaiting && blocks.length > 0 && !mayExcept && <p className="text-muted">An admin can make an exception.</p>}
      {exceptions.map((exception) => (
        <div
          key={exception.id}
          className="mt-1.5 flex flex-wrap items-center gap-x-3 gap-y-1 border-t border-tone/30 pt-1.5"
        >
          <p className="min-w-0 flex-1 basis-64">
            <ExceptionText exception={exception} />
          </p>
          {mayExcept && <RevokeException workspace={workspace} id={exception.id} />}
        </div>
      ))}
    </Notice>
  );
}
