"use client";
import { type FileWithPath, fromEvent } from "file-selector";
import { type ChangeEvent, type DragEvent, type ReactNode, useRef } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";
import { Button } from "@/components/ui/button";
import type { LocalFile } from "./send-files";

export async function filesOf(event: DragEvent | ChangeEvent<HTMLInputElement>): Promise<LocalFile[]> {
  event.preventDefault();
  const { target } = event;
  const files = (await fromEvent(event)) as FileWithPath[];
  // Otherwise choosing the same file again, once it is mended, would do nothing.
  if (target instanceof HTMLInputElement) target.value = "";
  return files.map((file) => ({ path: file.relativePath.replace(/^\.?\//, ""), content: file }));
}

const KINDS = { file: {}, files: { multiple: true }, folder: { webkitdirectory: "" } };

type Props = Readonly<{
  takes: keyof typeof KINDS;
  label: string;
  disabled: boolean;
  onChoose(files: LocalFile[]): void;
  children: ReactNode;
}>;

export function FileButton({ takes, label, disabled, onChoose, children }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const hydrated = useHydrated();
  return (
    <>
      <Button disabled={disabled} onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={label}
        disabled={disabled || !hydrated}
        onChange={(event) => filesOf(event).then((files) => files.length > 0 && onChoose(files))}
        {...KINDS[takes]}
      />
    </>
  );
}
