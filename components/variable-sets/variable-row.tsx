import clsx from "clsx";
import type { ReactNode } from "react";
import { VariableValue } from "@/components/diff/value";
import type { VariableListing } from "@/lib/server/workspaces/variables";

type Props = Readonly<{ variable: Omit<VariableListing, "version">; isOverridden?: boolean; children?: ReactNode }>;

/** A stored variable. The children are its buttons, or where it comes from. */
export function VariableRow({ variable: { name, type, text, whole }, isOverridden, children }: Props): ReactNode {
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2">
      <span className="w-56 max-w-full font-mono text-sm font-semibold wrap-anywhere">{name}</span>
      <div
        className={clsx(
          "min-w-0 flex-1 basis-40 font-mono text-xs wrap-anywhere whitespace-pre-wrap",
          !whole && "max-h-40 overflow-y-auto",
          isOverridden && "text-muted line-through",
        )}
      >
        <VariableValue type={type} masked={text === null} text={text ?? undefined} whole={whole} />
      </div>
      {children}
    </li>
  );
}
