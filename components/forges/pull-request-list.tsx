import type { ReactNode } from "react";
import { planPullRequestAction } from "@/app/actions/git";
import { CommitLink } from "@/components/git/commit-line";
import { LinkToRun } from "@/components/run/run-link";
import { ActionButton } from "@/components/ui/action-button";
import { Section } from "@/components/ui/page";
import type { OpenPullRequest, PullRequestList } from "@/lib/server/forges/views";
import { ForgeFailure } from "./forge-failure";

function Standing({ state, problem, run }: OpenPullRequest): ReactNode {
  if (state === "asked") return "Fetching it…";
  if (state === "waiting")
    return "It is from a fork, or from someone who cannot write to the repository. A plan can give away this workspace’s secrets, so a planner must read this commit first.";
  if (!run) return `Not planned. ${problem}`;
  return (
    <>
      {run.label}: <LinkToRun run={run} />
    </>
  );
}

type Props = PullRequestList & Readonly<{ workspace: string; mayPlan: boolean }>;

export function PullRequests({ workspace, failure, open, mayPlan }: Props): ReactNode {
  return (
    <>
      {failure && <ForgeFailure failure={failure} />}
      {open.length > 0 && (
        <Section title="Pull requests">
          <ul aria-label="Pull requests" className="divide-y">
            {open.map((pull) => (
              <li key={pull.number} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2.5 text-sm">
                <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
                  <a href={pull.url} rel="noreferrer" className="link font-medium">
                    #{pull.number} {pull.title}
                  </a>
                  <span className="text-muted">
                    {` · ${pull.author} · `}
                    <CommitLink {...pull.commit} />
                  </span>
                  <p className="text-muted">
                    <Standing {...pull} />
                  </p>
                </div>
                {mayPlan && pull.state !== "asked" && (
                  <ActionButton
                    action={planPullRequestAction}
                    input={{ workspace, number: pull.number, commit: pull.commit.id }}
                  >
                    {pull.state === "waiting" ? "Plan this commit" : "Plan again"}
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
