"use client";
import type { ReactNode } from "react";
import { CommentForm } from "@/components/comments/comment-form";
import type { Commenter } from "@/components/comments/drafts";
import { ThreadView } from "@/components/comments/thread";
import type { Place } from "@/components/review/use-place";
import { Button } from "@/components/ui/button";
import type { Thread } from "@/lib/server/runs/comments";

type Props = Readonly<{ threads: readonly Thread[]; commenter: Commenter; place: Place }>;

function Subject({ thread: { address, line }, place }: Readonly<{ thread: Thread; place: Place }>): ReactNode {
  return (
    <>
      {line && !line.isOutdated && (
        <Button look="quiet" onClick={() => place.showSource(line, address ?? "")}>
          Show the line
        </Button>
      )}
      {address && (
        <Button look="quiet" onClick={() => place.select(address, "changes")}>
          Show the change
        </Button>
      )}
    </>
  );
}

export function CommentsTab({ threads, commenter, place }: Props): ReactNode {
  const { mayComment } = commenter;
  return (
    <div className="grid grid-cols-1 gap-3 p-4">
      {threads.map((thread) => (
        <ThreadView key={thread.id} {...{ thread, commenter }} isSelected={thread.address === place.selection}>
          <Subject {...{ thread, place }} />
        </ThreadView>
      ))}
      {threads.length === 0 && (
        <p className="text-muted">No comments yet. {!mayComment && "Planners and approvers can add them."}</p>
      )}
      {mayComment && (
        <CommentForm commenter={commenter} address={place.selection || undefined}>
          {place.selection ? (
            <>
              About <span className="font-mono text-ink wrap-anywhere">{place.selection}</span>.{" "}
              <button type="button" className="link" onClick={() => place.select("")}>
                Make it about the whole run
              </button>
            </>
          ) : (
            "About the whole run. To write about one resource, select it first. For a line, go to Files."
          )}
        </CommentForm>
      )}
    </div>
  );
}
