"use client";
import { Keyboard } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useKeys } from "@/components/hooks/use-keys";
import { Modal } from "@/components/ui/form-dialog";

type Keys = readonly (readonly [keys: readonly string[], does: string])[];

const IN_CHANGES: Keys = [
  [["j"], "Select the next change"],
  [["k"], "Select the previous change"],
  [["Esc"], "Clear the selection"],
  [["/"], "Filter the changes"],
];

const IN_FILES: Keys = [
  [["j"], "Go to the next file"],
  [["k"], "Go to the previous file"],
  [["↓", "↑"], "Mark the next or the previous line, in the file that has the focus"],
  [["c"], "Comment on the marked line"],
  [["/"], "Find a file"],
];

const ANYWHERE: Keys = [
  [["←", "→"], "Change the tab, when one has the focus"],
  [["←", "→", "Enter"], "Move the divider, or put the picture away, when the divider has the focus"],
  [["Ctrl K", "⌘ K"], "Search all of Plandock"],
  [["?"], "Show this list"],
];

export function KeysHelp({ hasFiles }: Readonly<{ hasFiles: boolean }>): ReactNode {
  const holder = useRef<HTMLSpanElement>(null);
  useKeys({ "?": () => holder.current?.querySelector("button")?.click() });
  const places = { "In Changes": IN_CHANGES, ...(hasFiles && { "In Files": IN_FILES }), Anywhere: ANYWHERE };
  return (
    <span ref={holder} className="flex items-center max-sm:hidden">
      <Modal
        title="Keys"
        description="They work whenever you are not typing."
        opener={<Keyboard aria-label="Keys" />}
        openerLook="quiet"
      >
        {() =>
          Object.entries(places).map(([place, all]) => (
            <section key={place} className="mt-3 text-sm">
              <h3 className="mb-1 font-semibold">{place}</h3>
              <dl className="grid grid-cols-[6.5rem_1fr] gap-y-1">
                {all.map(([keys, does]) => (
                  <div key={does} className="contents">
                    <dt className="space-x-1">
                      {keys.map((key) => (
                        <kbd key={key} className="rounded border bg-subtle px-1.5 font-sans text-xs">
                          {key}
                        </kbd>
                      ))}
                    </dt>
                    <dd>{does}</dd>
                  </div>
                ))}
              </dl>
            </section>
          ))
        }
      </Modal>
    </span>
  );
}
