"use client";
import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { copy } from "@/components/hooks/copy";
import { Textarea } from "@/components/ui/fields";

/** A text to paste into the forge. */
export function ForForge({ text, ...field }: Readonly<{ label: string; hint: string; text: string }>): ReactNode {
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-2">
      <Textarea {...field} value={text} readOnly code className="resize-none break-all" />
      <Button className="mt-6" onClick={() => copy(text, "Select the text and copy it.")}>
        <Copy /> Copy
      </Button>
    </div>
  );
}
