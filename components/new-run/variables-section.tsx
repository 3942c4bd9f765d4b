import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/fields";
import { Section } from "@/components/ui/page";
import { PRECEDENCE } from "@/components/variable-sets/precedence";
import { groupBy } from "@/lib/collections/maps";
import { isConfiguration, isVariableFile } from "@/lib/config/load/file-kinds";
import type { DraftState } from "./use-draft";
import type { DraftFiles } from "./use-draft-files";
import { VariableField } from "./variable-field";

/** The root's variable files that Terraform does not load by itself, by their paths from the root. */
function optionalVarFiles(paths: readonly string[], root = "."): string[] {
  const prefix = root === "." ? "" : `${root}/`;
  const own = paths
    .filter((path) => path.startsWith(prefix) && isVariableFile(path))
    .map((path) => path.slice(prefix.length));
  return own.filter((path) => !/^(terraform|[^/]*\.auto)\.tfvars(\.json)?$/.test(path));
}

type Props = Readonly<{ draft: DraftState; files: DraftFiles; busy: boolean; onRead(): void }>;

export function VariablesSection({ draft, files, busy, onRead }: Props): ReactNode {
  const { variables = [], diagnostics = [] } = draft.inspection ?? {};
  const varFiles = [...new Set([...optionalVarFiles(files.paths, draft.root), ...draft.varFiles])];
  const isBehind = [...files.edits].some(
    ([path, text]) => text !== "" && (isConfiguration(path) || isVariableFile(path)),
  );
  if (variables.length + varFiles.length === 0 && !isBehind) return null;
  const typed = new Map(draft.choices.typed.map((value) => [value.name, value]));
  const errors = groupBy(diagnostics, ({ variable }) => variable);
  return (
    <Section
      title="Variables"
      description={isBehind && "As before your edits."}
      actions={
        isBehind && (
          <Button busy={busy} onClick={onRead}>
            Read the edits
          </Button>
        )
      }
    >
      <div className="grid grid-cols-1 gap-4 p-4 empty:hidden">
        {varFiles.map((path) => (
          <Checkbox
            key={path}
            label={`Use ${path}`}
            checked={draft.varFiles.includes(path)}
            onValue={(used) =>
              draft.choose({
                varFiles: used ? [...draft.varFiles, path] : draft.varFiles.filter((other) => other !== path),
              })
            }
          />
        ))}
        {variables.map((variable) => (
          <VariableField
            key={variable.name}
            variable={variable}
            given={typed.get(variable.name)}
            error={errors
              .get(variable.name)
              ?.map(({ detail }) => detail)
              .join("\n")}
            onChange={(text) => draft.type(variable.name, text)}
          />
        ))}
        {variables.length > 0 && <p className="text-xs text-muted">{PRECEDENCE}</p>}
      </div>
    </Section>
  );
}
