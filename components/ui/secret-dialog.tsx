"use client";
import { Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionForm, type ActionFormProps } from "./action-form";
import { Button } from "./button";
import { copy } from "@/components/hooks/copy";
import { Textarea } from "./fields";
import { type DialogProps, Modal } from "./form-dialog";

type FormProps<Input> = ActionFormProps<Input, string | undefined> &
  Readonly<{ secret: Readonly<{ label: string; hint: string }> }>;

function FormThenSecret<Input>({ secret, close, ...form }: FormProps<Input> & Readonly<{ close(): void }>): ReactNode {
  const [text, setText] = useState<string>();
  if (!text) return <ActionForm {...form} onDone={(data) => (data ? setText(data) : close())} />;
  return (
    <div data-shown-once className="grid gap-4">
      <Textarea
        {...secret}
        value={text}
        readOnly
        autoFocus
        onFocus={({ target }) => target.select()}
        code
        className="resize-none break-all"
      />
      <div className="flex justify-end gap-2">
        <Button onClick={() => copy(text, "Select the text and copy it.")}>
          <Copy /> Copy
        </Button>
        <Button look="primary" onClick={close}>
          Done
        </Button>
      </div>
    </div>
  );
}

/** A FormDialog whose action may answer with a secret, which shows until the dialog closes and never again. */
export function SecretDialog<Input>(props: DialogProps & FormProps<Input>): ReactNode {
  return <Modal {...props}>{(close) => <FormThenSecret {...props} close={close} />}</Modal>;
}
