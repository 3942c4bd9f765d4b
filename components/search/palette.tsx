"use client";
import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { Finder } from "./finder";

export function SearchPalette(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function toggle(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey) || event.defaultPrevented) return;
      event.preventDefault();
      setOpen((isOpen) => !isOpen);
    }
    document.addEventListener("keydown", toggle);
    return () => document.removeEventListener("keydown", toggle);
  }, []);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button look="quiet" aria-keyshortcuts="Meta+K Control+K" className="max-md:px-1.5">
          <Search />
          <span className="max-md:sr-only">Search</span>
          <kbd aria-hidden className="rounded border px-1 font-sans text-xs max-md:hidden">
            ⌘K
          </kbd>
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-start justify-items-center bg-backdrop p-4 sm:pt-24">
          <Dialog.Content aria-describedby={undefined} className="card w-full max-w-2xl overflow-hidden shadow-xl">
            <Dialog.Title className="sr-only">Search</Dialog.Title>
            <Finder onLeave={() => setOpen(false)} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
