import type { ReactNode } from "react";
import { LinkToRun } from "@/components/run/run-link";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { DraftStart, NamedRun } from "@/lib/server/drafts/start";

function About({ run }: Readonly<{ run: NamedRun }>): ReactNode {
  return (
    <span className="min-w-0 wrap-anywhere text-muted">
      {runTitle(run) && `“${runTitle(run)}” · `}
      {run.createdBy} · <Time at={run.createdAt} />
    </span>
  );
}

type OriginProps = Readonly<{ start: DraftStart; hasOwnFiles: boolean; planOnly: boolean }>;

/** Whose files and values the form began with. */
export function Origin({ start: { base, applied }, hasOwnFiles, planOnly }: OriginProps): ReactNode {
  const isApplied = !!base && base.id === applied?.id;
  const isOpen = base && ["queued", "planning", "planned"].includes(base.status);
  return (
    <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <p className="text-base font-semibold">
        {hasOwnFiles || !base
          ? "Starts from files that you gave"
          : isApplied
            ? "Starts from the applied files and values"
            : "Starts from the files and values"}
        {base && (
          <>
            {hasOwnFiles ? ", with the values of " : " of "}
            <LinkToRun run={base} />
          </>
        )}
        .
      </p>
      {base && !isApplied && <StatusBadge run={base} waitsFor={base.waitsFor} />}
      {base && !hasOwnFiles && <About run={base} />}
      {isOpen && !planOnly && <span>Planning replaces that run.</span>}
      {!applied && <span className="text-muted">Nothing has been applied here yet.</span>}
    </div>
  );
}

/** What else New run could start from. Each has a draft of its own, so going there loses nothing here. */
export function OtherStarts({ workspace, start }: Readonly<{ workspace: string; start: DraftStart }>): ReactNode {
  const { entry, applied, laterRuns, otherDrafts } = start;
  const page = `/workspaces/${workspace}/new`;
  const offersApplied = applied && entry.startsWith("from=") && start.base?.id !== applied.id;
  const row = "flex flex-wrap items-center gap-x-2";
  if (!offersApplied && laterRuns.length + otherDrafts.length === 0) return null;
  return (
    <ul aria-label="Other starting points" className="grid grid-cols-1 gap-1 text-sm">
      {otherDrafts.map(({ entry, savedAt, message, fromRun, destroys }) => (
        <li key={entry} className={row}>
          <Link href={entry ? `${page}?${entry}` : page} className="link">
            Open your draft{destroys && " of a destroy"}
            {fromRun && ` from run ${fromRun}`}
          </Link>
          <span className="min-w-0 truncate text-muted">
            {message && `“${message}” · `}
            <Time label="saved" at={savedAt} />
          </span>
        </li>
      ))}
      {offersApplied && !otherDrafts.some(({ entry }) => !entry) && (
        <li className={row}>
          <Link href={page} className="link">
            Start from what is applied
          </Link>
          <About run={applied} />
        </li>
      )}
      {laterRuns.map((run) => (
        <li key={run.id} className={row}>
          <Link href={`${page}?from=${run.id}`} className="link">
            Start from run {run.number}
          </Link>
          <StatusBadge run={run} waitsFor={run.waitsFor} />
          <About run={run} />
        </li>
      ))}
    </ul>
  );
}
