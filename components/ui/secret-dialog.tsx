"use client";
import { Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ActionForm, type ActionFormProps } from "./action-form";
import { Button } from "./button";
import { Textarea } from "./fields";
import { type DialogProps, Modal } from "./form-dialog";

type FormProps<Input> = ActionFormProps<Input, string | undefined> &
  Readonly<{ secret: Readonly<{ label: string; hint: string }> }>;

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast.success("Copied.");
  } catch {
    toast.error("The browser did not allow that. Select the text and copy it.");
  }
}

function FormThenSecret<Input>({ secret, close, ...form }: FormProps<Input> & Readonly<{ close(): void }>): ReactNode {
  const [text, setText] = useState<string>();
  if (!text) return <ActionForm {...form} onDone={(data) => (data ? setText(data) : close())} />;
  return (
    <div className="grid gap-4">
      <Textarea
        {...secret}
        value={text}
        readOnly
        autoFocus
        onFocus={({ target }) => target.select()}
        className="resize-none font-mono break-all"
      />
      <div className="flex justify-end gap-2">
        <Button onClick={() => copy(text)}>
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
export function SecretDialog<Input>({
  title,
  description,
  opener,
  openerLook,
  ...form
}: DialogProps & FormProps<Input>): ReactNode {
  return (
    <Modal {...{ title, description, opener, openerLook }}>
      {(close) => <FormThenSecret {...form} close={close} />}
    </Modal>
  );
}
