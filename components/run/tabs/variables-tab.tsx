import type { ReactNode } from "react";
import { VariableValue } from "@/components/diff/value";
import { EmptyState } from "@/components/ui/empty-state";
import { PRECEDENCE } from "@/components/variable-sets/precedence";
import type { VariableView } from "@/lib/review/variables";

export function VariablesTab({
  variables,
  selection,
  isExternal,
}: Readonly<{ variables: readonly VariableView[]; selection: string; isExternal: boolean }>): ReactNode {
  if (variables.length === 0)
    return (
      <EmptyState title="No variables">
        {isExternal
          ? "This plan was made without any."
          : "Declare one with a variable block, and New run will ask for its value."}
      </EmptyState>
    );
  return (
    <ul className="divide-y border-b">
      {isExternal && (
        <li className="px-4 py-2.5 text-sm text-muted">
          A text that the changes do not show is masked, as it may be a secret.
        </li>
      )}
      {variables.map((variable) => (
        <li key={variable.name} className={`px-4 py-2.5 ${selection === `var.${variable.name}` ? "bg-accent/6" : ""}`}>
          <div className="flex flex-wrap justify-between gap-x-3">
            <span className="font-mono text-sm font-semibold wrap-anywhere">var.{variable.name}</span>
            <span className="text-xs text-muted">
              {variable.origin ? `from ${variable.origin}` : "has no value"}
              {variable.overrides && `, which overrides ${variable.overrides}`}
            </span>
          </div>
          {variable.origin && (
            <div className="mt-0.5 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap">
              <VariableValue {...variable} />
            </div>
          )}
        </li>
      ))}
      {!isExternal && <li className="px-4 py-2.5 text-xs text-muted">{PRECEDENCE}</li>}
    </ul>
  );
}
