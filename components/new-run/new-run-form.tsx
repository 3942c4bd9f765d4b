"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { createRunAction } from "@/app/actions/drafts";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { Diagnostics } from "@/components/source/diagnostics";
import { Button } from "@/components/ui/button";
import { Checkbox, Input, Select } from "@/components/ui/fields";
import { ButtonLink } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import type { DraftStart } from "@/lib/server/drafts/drafts";
import type { Example } from "@/lib/server/uploads/examples";
import { FilesEditor } from "./files-editor";
import { PlanOptionFields, withoutBlankLines } from "./plan-options";
import { type Choice, uploadChoice } from "./send-files";
import { SourcePicker } from "./source-picker";
import { StateOffer } from "./state-offer";
import { type DraftState, useDraft } from "./use-draft";
import { useDraftFiles } from "./use-draft-files";
import { VariableField } from "./variable-field";

type Props = Readonly<{
  workspace: string;
  start: DraftStart;
  examples: readonly Example[];
  paste: boolean;
  external: boolean;
  /** The file to show first. */ open?: string;
}>;

/** The root's variable files that Terraform does not load by itself, by their paths from the root. */
function optionalVarFiles(paths: readonly string[], root = "."): string[] {
  const prefix = root === "." ? "" : `${root}/`;
  const own = paths
    .filter((path) => path.startsWith(prefix) && isVariableFile(path))
    .map((path) => path.slice(prefix.length));
  return own.filter((path) => !/^(terraform|[^/]*\.auto)\.tfvars(\.json)?$/.test(path));
}

function Variables({ draft, paths }: Readonly<{ draft: DraftState; paths: readonly string[] }>): ReactNode {
  const variables = draft.inspection?.variables ?? [];
  const varFiles = [...new Set([...optionalVarFiles(paths, draft.root), ...draft.varFiles])];
  if (variables.length + varFiles.length === 0) return null;
  return (
    <Section title="Variables">
      <div className="grid grid-cols-1 gap-4 p-4">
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
            typed={draft.typed.get(variable.name) ?? undefined}
            onChange={(text) => draft.choose({ typed: new Map(draft.typed).set(variable.name, text) })}
          />
        ))}
      </div>
    </Section>
  );
}

export function NewRunForm({ workspace, start, examples, paste, external, open }: Props): ReactNode {
  const router = useRouter();
  const [error, setError] = useState<string>();
  const uploading = useTask({ refresh: false, onError: setError });
  const planning = useTask({ refresh: false, onError: setError });
  const files = useDraftFiles(workspace, start.upload, paste);
  const draft = useDraft(workspace, start, files, setError);
  const [replacing, setReplacing] = useState(external);
  const [options, setOptions] = useState(start.options);
  const [message, setMessage] = useState(start.message);
  const [planOnly, setPlanOnly] = useState(start.planOnly);
  const [movesIn, setMovesIn] = useState(true);

  const replaceFiles: typeof files.replace = (upload) => {
    files.replace(upload);
    setReplacing(false);
    setError(undefined);
  };
  const choose = (choice: Choice): void =>
    uploading.run(async () => replaceFiles(await uploadChoice(workspace, choice)));
  const plan = (): void => {
    setError(undefined);
    planning.run(async () => {
      const ready = await draft.check(await files.save());
      if (!ready) return;
      const { stateOffer, ...inputs } = ready;
      const wanted =
        movesIn && stateOffer && "resources" in stateOffer
          ? { operation: { kind: "move-in", path: stateOffer.path } as const, message: message || "Move a state in" }
          : { operation: files.generation === 0 ? start.revert : undefined, message };
      const { id } = await dataOf(
        createRunAction({ workspace, ...inputs, ...wanted, planOnly, options: withoutBlankLines(options) }),
      );
      router.push(`/runs/${id}`);
    });
  };

  const problem = error && <Notice tone="red">{error}</Notice>;
  if (replacing || files.paths.length === 0) {
    return (
      <>
        {problem}
        <SourcePicker
          examples={examples}
          busy={uploading.busy}
          external={external && files.generation === 0}
          workspace={async () => workspace}
          onChoose={choose}
          onPaste={() => replaceFiles(undefined)}
        />
        {replacing && files.paths.length > 0 && (
          <Button onClick={() => setReplacing(false)} className="justify-self-start">
            Keep the current files
          </Button>
        )}
      </>
    );
  }

  // The failed run's errors stand until its files are saved anew, as only a plan can find most of them.
  const earlier = files.upload === start.upload ? start.diagnostics : [];
  const diagnostics = draft.inspection?.diagnostics.length ? draft.inspection.diagnostics : earlier;
  const roots = [...new Set([...(files.upload?.roots ?? []), ...(draft.root ? [draft.root] : [])])];
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[minmax(0,1fr)_21rem]">
      <div className="grid grid-cols-1 gap-3">
        {options.mode === "destroy" && (
          <Notice tone="amber">
            This run plans to destroy what the workspace manages. Like any other, it must be approved first.
          </Notice>
        )}
        {draft.inspection?.stateOffer && (
          <StateOffer offer={draft.inspection.stateOffer} taken={movesIn} onChange={setMovesIn} />
        )}
        {draft.lostVarFiles.length > 0 && (
          <Notice tone="amber">
            These files have no {draft.lostVarFiles.join(" or ")}, which was in use. Check the variables before you
            plan.
          </Notice>
        )}
        <Diagnostics diagnostics={diagnostics} />
        <Section
          title="Files"
          actions={
            <div className="flex flex-wrap gap-2">
              <ButtonLink href="?import" look="quiet">
                Import a plan
              </ButtonLink>
              <Button onClick={() => setReplacing(true)}>Upload other files</Button>
            </div>
          }
        >
          <FilesEditor
            key={files.generation}
            workspace={workspace}
            files={files}
            first={open}
            mark={diagnostics[0]?.location}
          />
        </Section>
      </div>
      <div className="grid grid-cols-1 gap-5">
        {roots.length > 1 && (
          <div className="card p-4">
            <Select
              label="Which folder is the configuration?"
              hint="The upload has several."
              value={draft.root ?? ""}
              onValue={(root) => draft.choose({ root })}
              options={roots}
              code
            >
              <option value="" disabled />
            </Select>
          </div>
        )}
        <Variables draft={draft} paths={files.paths} />
        <div className="card grid grid-cols-1 gap-4 p-4">
          <PlanOptionFields options={options} onChange={setOptions} />
          <Checkbox
            label="Plan only"
            hint="To look at: it can never be approved or applied."
            checked={planOnly}
            disabled={start.planOnly}
            onValue={setPlanOnly}
          />
        </div>
      </div>
      <div className="card sticky bottom-2 z-10 col-span-full grid grid-cols-1 gap-2 p-3 shadow-lg">
        {problem}
        <div className="flex items-center gap-3">
          <Input aria-label="Message" placeholder="What is this change for?" value={message} onValue={setMessage} />
          <p className="shrink-0 text-xs text-muted max-md:hidden">Nothing changes until the plan is approved.</p>
          <Button look="primary" busy={planning.busy} onClick={plan}>
            Plan
          </Button>
        </div>
      </div>
    </div>
  );
}
