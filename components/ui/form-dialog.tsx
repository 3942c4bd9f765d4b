"use client";
import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { ActionForm, type ActionFormProps } from "./action-form";
import { Button, type ButtonProps } from "./button";

export type DialogProps = Readonly<{
  title: string;
  description: string;
  /** The label of the button that opens the dialog, if that is not the title. */ opener?: ReactNode;
  openerLook?: ButtonProps["look"];
}>;

type ModalProps = DialogProps & Readonly<{ children(close: () => void): ReactNode }>;

export function Modal({ title, description, opener = title, openerLook, children }: ModalProps): ReactNode {
  const [open, setOpen] = useState(false);
  const content = useRef<HTMLDivElement>(null);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button look={openerLook}>{opener}</Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-backdrop p-4 sm:pt-24">
          <Dialog.Content
            ref={content}
            // Each of these holds typed work or a secret, which a stray click must not lose.
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => content.current?.querySelector("[data-shown-once]") && event.preventDefault()}
            className="card relative w-full max-w-md p-5 shadow-xl"
          >
            <Dialog.Title className="pr-8 text-lg font-semibold">{title}</Dialog.Title>
            <Dialog.Description className="mt-1 mb-4 text-muted">{description}</Dialog.Description>
            {children(() => setOpen(false))}
            <Dialog.Close aria-label="Close" className="absolute top-4 right-4 rounded p-1 text-muted hover:text-ink">
              <X />
            </Dialog.Close>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function FormDialog<Input, Data>({ onDone, ...props }: DialogProps & ActionFormProps<Input, Data>): ReactNode {
  return (
    <Modal {...props}>
      {(close) => (
        <ActionForm
          {...props}
          onDone={(data) => {
            close();
            onDone?.(data);
          }}
        />
      )}
    </Modal>
  );
}

/** Asks before something is removed or stopped. */
export function DangerDialog<Input, Data>(props: DialogProps & ActionFormProps<Input, Data>): ReactNode {
  return <FormDialog openerLook="danger" look="danger" {...props} />;
}
