"use client";
import { type ReactNode, useState } from "react";
import { addCommentAction } from "@/app/actions/runs";
import { ActionForm } from "@/components/ui/action-form";
import { Textarea } from "@/components/ui/fields";
import { Time } from "@/components/ui/time";
import type { RunEvent } from "@/lib/server/runs/events";

type Props = Readonly<{
  runId: string;
  comments: readonly Extract<RunEvent, { kind: "comment" }>[];
  mayComment: boolean;
}>;

export function CommentsTab({ runId, comments, mayComment }: Props): ReactNode {
  const [text, setText] = useState("");
  return (
    <div className="grid grid-cols-1 gap-3 p-4">
      {comments.map(({ id, by, at, note }) => (
        <article key={id} className="card px-3 py-2 wrap-anywhere">
          <p className="text-sm text-muted">
            <b className="font-semibold text-ink">{by}</b> · <Time at={at} />
          </p>
          <p className="whitespace-pre-wrap">{note}</p>
        </article>
      ))}
      {comments.length === 0 && (
        <p className="text-muted">No comments yet. {!mayComment && "Planners and approvers can add them."}</p>
      )}
      {mayComment && (
        <ActionForm
          action={addCommentAction}
          input={{ runId, text }}
          submit="Comment"
          look="plain"
          onDone={() => setText("")}
        >
          <Textarea
            label="Your comment"
            value={text}
            onChange={({ target }) => setText(target.value)}
            required
            className="min-h-20"
          />
        </ActionForm>
      )}
    </div>
  );
}
