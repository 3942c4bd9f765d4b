"use client";
import clsx from "clsx";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { resolveThreadAction } from "@/app/actions/reviews";
import type { Place } from "@/components/review/use-place";
import { LinkToRun } from "@/components/run/run-link";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Time } from "@/components/ui/time";
import type { Thread } from "@/lib/server/runs/comments";
import { CommentForm } from "./comment-form";

type Shared = Readonly<{ runId: string; place: Place; mayComment: boolean }>;

function ThreadView({ thread, runId, place, mayComment }: Shared & Readonly<{ thread: Thread }>): ReactNode {
  const { id: threadId, address, resolvedBy, startedOn, comments } = thread;
  const [replying, setReplying] = useState(false);
  return (
    <article
      aria-label={`About ${address ?? "the run"}`}
      className={clsx("card wrap-anywhere", address === place.selection && "border-accent")}
    >
      <details open={!resolvedBy}>
        <summary className="px-3 py-2 text-sm text-muted">
          <span className={clsx("mr-2 font-semibold text-ink", address && "font-mono text-xs")}>
            {address ?? "The whole run"}
          </span>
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
        {replying && (
          <div className="border-t p-3">
            <CommentForm {...{ runId, threadId }} onDone={() => setReplying(false)} />
          </div>
        )}
        <div className="flex flex-wrap border-t p-1 empty:hidden">
          {mayComment && (
            <>
              <Button look="quiet" aria-expanded={replying} onClick={() => setReplying(!replying)}>
                Reply
              </Button>
              <ActionButton
                look="quiet"
                action={resolveThreadAction}
                input={{ runId, threadId, resolved: !resolvedBy }}
              >
                {resolvedBy ? "Reopen" : "Resolve"}
              </ActionButton>
            </>
          )}
          {address && (
            <Button look="quiet" className="ml-auto" onClick={() => place.select(address, "changes")}>
              Show the change
            </Button>
          )}
        </div>
      </details>
    </article>
  );
}

export function CommentsTab({ threads, ...shared }: Shared & Readonly<{ threads: readonly Thread[] }>): ReactNode {
  const { runId, place, mayComment } = shared;
  return (
    <div className="grid grid-cols-1 gap-3 p-4">
      {threads.map((thread) => (
        <ThreadView key={thread.id} thread={thread} {...shared} />
      ))}
      {threads.length === 0 && (
        <p className="text-muted">No comments yet. {!mayComment && "Planners and approvers can add them."}</p>
      )}
      {mayComment && (
        <CommentForm runId={runId} address={place.selection || undefined}>
          {place.selection ? (
            <>
              About <span className="font-mono text-ink wrap-anywhere">{place.selection}</span>.{" "}
              <button type="button" className="link" onClick={() => place.select("")}>
                Make it about the whole run
              </button>
            </>
          ) : (
            "About the whole run. To write about one resource, select it first."
          )}
        </CommentForm>
      )}
    </div>
  );
}
