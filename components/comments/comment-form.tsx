"use client";
import type { ReactNode } from "react";
import { addCommentAction } from "@/app/actions/reviews";
import { formatLine, type Line } from "@/components/review/use-place";
import { ActionForm } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { type Commenter, setDraft, useDraft } from "./drafts";

type About = Readonly<{ address?: string; line?: Line; threadId?: number }>;
type Props = About & Readonly<{ commenter: Commenter; children?: ReactNode }>;

/** A comment on the run keeps its text while the selection changes, so its address is no part of this. */
export const subjectOf = ({ line, threadId }: About): string =>
  line ? formatLine(line) : threadId ? `reply ${threadId}` : "run";

export function CommentForm({ commenter, children, ...about }: Props): ReactNode {
  const { line, threadId } = about;
  const subject = subjectOf(about);
  const text = useDraft(commenter, subject) ?? "";
  const close = (): void => setDraft(commenter, subject, undefined);
  const isOpenedByHand = !!(line || threadId);
  return (
    <div className="relative [&>form]:gap-2">
      <ActionForm
        action={addCommentAction}
        input={{ ...about, runId: commenter.runId, text }}
        submit={threadId ? "Send reply" : "Comment"}
        look="plain"
        onDone={close}
      >
        <Textarea
          label={line ? `Your comment on line ${line.line}` : threadId ? "Your reply" : "Your comment"}
          hint={children}
          value={text}
          onValue={(typed) => setDraft(commenter, subject, typed)}
          autoFocus={isOpenedByHand && !text}
          required
          className="min-h-16"
        />
      </ActionForm>
      {isOpenedByHand && (
        <Button
          look="quiet"
          className="absolute bottom-0 left-0"
          onClick={() => (!text.trim() || confirm("Discard what you have written?")) && close()}
        >
          Cancel
        </Button>
      )}
    </div>
  );
}
