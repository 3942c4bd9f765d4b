import type { ReactNode } from "react";
import { Rows } from "@/components/diff/rows";
import { LinkToRun } from "@/components/run/run-link";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { revisionVerdict } from "@/lib/review/diff/revisions";
import type { MergedPullRequest } from "@/lib/server/forges/views";

function Comparison({ preview, revisions }: MergedPullRequest): ReactNode {
  if (!preview) return "Its last commit had no plan there.";
  if (!revisions) return null;
  const link = <LinkToRun run={preview} />;
  if (revisions.count === 0) return <>The plan is the one that was previewed there, as {link}.</>;
  return (
    <>
      <b className="font-semibold">The plan is not the one that was previewed there,</b> as {link}.
      <details className="mt-1">
        <summary className="cursor-pointer">
          {plural(revisions.count, "difference")}, from that plan to this one
        </summary>
        {revisions.some.map((revision) => (
          <div key={revision.key} className="mt-2 grid grid-cols-1 gap-1">
            <p>
              <span className="font-mono font-semibold">{revision.key}</span> {revisionVerdict(revision)}
            </p>
            {revision.rows.length > 0 && <Rows rows={revision.rows} naming={{}} />}
          </div>
        ))}
        {revisions.count > revisions.some.length && (
          <p className="mt-2">… and {revisions.count - revisions.some.length} more.</p>
        )}
      </details>
    </>
  );
}

export const MergedNotices = ({ merged }: Readonly<{ merged: readonly MergedPullRequest[] }>): ReactNode =>
  merged.map((pull) => (
    <Notice key={pull.url} tone={pull.revisions?.count ? "amber" : "grey"}>
      Merged from{" "}
      <a href={pull.url} title={pull.title} rel="noreferrer" className="link">
        {pull.name}
      </a>
      . <Comparison {...pull} />
    </Notice>
  ));
