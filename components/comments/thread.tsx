"use client";
import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { resolveThreadAction } from "@/app/actions/reviews";
import { LinkToRun } from "@/components/run/run-link";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Time } from "@/components/ui/time";
import type { Thread } from "@/lib/server/runs/comments";
import { CommentForm, subjectOf } from "./comment-form";
import { type Commenter, openDraft, useDraft } from "./drafts";

type Props = Readonly<{
  thread: Thread;
  commenter: Commenter;
  isSelected?: boolean;
  /** Beside Reply and Resolve. */
  children?: ReactNode;
}>;

export function ThreadView({ thread, commenter, isSelected, children }: Props): ReactNode {
  const { id: threadId, address, line, resolvedBy, startedOn, comments } = thread;
  const reply = subjectOf({ threadId });
  const isReplying = useDraft(commenter, reply) !== undefined;
  const about = line ? `${line.file}:${line.line}` : address;
  return (
    <article
      aria-label={`About ${about ?? "the run"}`}
      className={clsx("card wrap-anywhere", isSelected && "border-accent")}
    >
      <details open={!resolvedBy || isReplying}>
        <summary className="space-x-2 px-3 py-2 text-sm text-muted">
          <span className={clsx("font-semibold text-ink", about && "font-mono text-xs")}>
            {about ?? "The whole run"}
          </span>
          {line?.removed && <Badge>A removed line</Badge>}
          {line?.isOutdated && <Badge>The file has changed since</Badge>}
          {resolvedBy && (
            <Badge tone="green">
              <Check /> Resolved by {resolvedBy}
            </Badge>
          )}
        </summary>
        {comments.map(({ id, by, at, text }, index) => (
          <div key={id} className="border-t px-3 py-2">
            <p className="text-sm text-muted">
              <b className="font-semibold text-ink">{by}</b> · <Time at={at} />
              {index === 0 && startedOn && (
                <>
                  {" · on "}
                  <LinkToRun run={startedOn} />
                </>
              )}
            </p>
            <p className="whitespace-pre-wrap">{text}</p>
          </div>
        ))}
        {isReplying && (
          <div className="border-t p-3">
            <CommentForm {...{ commenter, threadId }} />
          </div>
        )}
        <div className="flex flex-wrap border-t p-1 empty:hidden">
          {commenter.mayComment && (
            <>
              {!isReplying && (
                <Button look="quiet" onClick={() => openDraft(commenter, reply)}>
                  Reply
                </Button>
              )}
              <ActionButton
                look="quiet"
                action={resolveThreadAction}
                input={{ runId: commenter.runId, threadId, resolved: !resolvedBy }}
                className="mr-auto"
              >
                {resolvedBy ? "Reopen" : "Resolve"}
              </ActionButton>
            </>
          )}
          {children}
        </div>
      </details>
    </article>
  );
}
