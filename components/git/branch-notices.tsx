import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { checkBranchAction, planBranchAction } from "@/app/actions/git";
import { LinkToRun } from "@/components/run/run-link";
import { ActionButton } from "@/components/ui/action-button";
import { Notice } from "@/components/ui/notice";
import { RunButton } from "@/components/workspace/run-starters";
import { shortId } from "@/lib/server/git/origin";
import type { BranchStatus } from "@/lib/server/git/status";
import { CommitLink } from "./commit-line";

function Difference({ live, hasSameFiles }: NonNullable<BranchStatus["difference"]>): ReactNode {
  if (!live) return "Nothing of it has been applied.";
  const link = <LinkToRun run={live} />;
  if (live.kind === "destroy") return <>It was destroyed by {link}.</>;
  if (hasSameFiles) return <>Only a part of its files was applied, by {link}.</>;
  return live.kind === "revert" ? (
    <>It was reverted by {link}. The next commit that changes its files plans the branch again.</>
  ) : (
    <>It still has the files of {link}.</>
  );
}

type Props = Readonly<{ workspace: string; status: BranchStatus; mayPlan: boolean }>;

/** Where a workspace plans from, and whatever keeps it from being as its branch says. */
export function BranchNotices({ workspace, status, mayPlan }: Props): ReactNode {
  const { url, branch, folder, commit, failure, problem, rewritten, difference } = status;
  const input = { workspace };
  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex items-center gap-2 text-sm text-muted">
        <GitBranch className="shrink-0" />
        <p className="mr-auto min-w-0 wrap-anywhere">
          Follows <b className="font-medium text-ink">{branch}</b> of {url}
          {folder !== "." && `, folder ${folder}`}
          {commit && (
            <>
              {" · at "}
              <CommitLink {...commit} />
            </>
          )}
        </p>
        {mayPlan && (
          <ActionButton look="quiet" action={checkBranchAction} input={input}>
            Check now
          </ActionButton>
        )}
      </div>
      {failure && (
        <Notice tone="red">
          <b className="font-semibold">The repository cannot be read.</b> {failure} Plandock keeps trying.
        </Notice>
      )}
      {problem && <Notice tone="red">{problem}</Notice>}
      {rewritten && (
        <Notice tone="amber">
          <b className="font-semibold">A force push rewrote {branch}.</b> Commit {shortId(rewritten)} is no longer on
          it. Earlier runs keep their files.
        </Notice>
      )}
      {difference && (
        <Notice
          tone="amber"
          action={
            mayPlan && (
              <RunButton action={planBranchAction} input={input}>
                Plan the branch
              </RunButton>
            )
          }
        >
          <b className="font-semibold">This workspace differs from its branch.</b> <Difference {...difference} />
        </Notice>
      )}
    </div>
  );
}
