"use client";
import { type ReactNode, useState } from "react";
import { addCommentAction } from "@/app/actions/reviews";
import { ActionForm } from "@/components/ui/action-form";
import { Textarea } from "@/components/ui/fields";

type Props = Readonly<{ runId: string; address?: string; threadId?: number; onDone?(): void; children?: ReactNode }>;

export function CommentForm({ onDone, children, ...subject }: Props): ReactNode {
  const [text, setText] = useState("");
  const isReply = subject.threadId !== undefined;
  return (
    <ActionForm
      action={addCommentAction}
      input={{ ...subject, text }}
      submit={isReply ? "Send reply" : "Comment"}
      look="plain"
      onDone={() => {
        setText("");
        onDone?.();
      }}
    >
      <Textarea
        label={isReply ? "Your reply" : "Your comment"}
        hint={children}
        value={text}
        onValue={setText}
        autoFocus={isReply}
        required
        className="min-h-16"
      />
    </ActionForm>
  );
}
