import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import type { SharedListing } from "@/lib/server/workspaces/variables";
import { PRECEDENCE } from "./precedence";
import { VariableRow } from "./variable-row";

type Props = Readonly<{ variables: readonly SharedListing[]; mayManage: boolean }>;

/** What variable sets give one workspace. */
export function SharedVariables({ variables, mayManage }: Props): ReactNode {
  return (
    <Section
      title="From variable sets"
      description={variables.length === 0 && "No set gives this workspace a variable. An admin can share one."}
      actions={mayManage && <ButtonLink href="/settings/variables">Manage sets</ButtonLink>}
    >
      <ul className="divide-y">
        {variables.map((variable) => {
          const { name, set, isFromProject, losesTo } = variable;
          return (
            <VariableRow key={`${set} ${name}`} variable={variable} isOverridden={!!losesTo}>
              <span className="text-xs wrap-anywhere text-muted">
                from the {isFromProject && "project's "}set {set}
                {losesTo && `, overridden by ${losesTo}`}
              </span>
            </VariableRow>
          );
        })}
      </ul>
      {variables.length > 0 && <p className="border-t px-4 py-2.5 text-xs text-muted">{PRECEDENCE}</p>}
    </Section>
  );
}
