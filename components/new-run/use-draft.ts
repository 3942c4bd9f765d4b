import { useEffect, useEffectEvent, useRef, useState } from "react";
import { inspectDraftAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import type { DraftInspection, DraftStart } from "@/lib/server/drafts/drafts";
import type { Draft } from "@/lib/server/runs/create";
import type { UploadView } from "@/lib/server/uploads/uploads";
import type { DraftFiles } from "./use-draft-files";

type Choices = Readonly<{ root?: string; varFiles: readonly string[]; typed: ReadonlyMap<string, string | null> }>;

export type DraftState = Choices &
  Readonly<{
    /** Variable files that were chosen, and that the upload no longer has. */
    lostVarFiles: readonly string[];
    inspection?: DraftInspection;
    choose(choices: Partial<Choices>): void;
    /** The draft for an upload, if nothing stands in the way of planning it. Otherwise the form shows what does. */
    check(upload: UploadView): Promise<(Draft & Pick<DraftInspection, "stateOffer">) | undefined>;
  }>;

/** A variable file's path is from the root, and may lead out of it. */
function pathInUpload(root: string, path: string): string {
  const steps: string[] = [];
  for (const step of `${root}/${path}`.split("/"))
    if (step === "..") steps.pop();
    else if (step && step !== ".") steps.push(step);
  return steps.join("/");
}

/** The root folder and the variables of a new run, and what the worker makes of them. */
export function useDraft(
  workspace: string,
  start: DraftStart,
  { upload, paths, generation }: DraftFiles,
  onError: (message: string) => void,
): DraftState {
  const [choices, setChoices] = useState<Choices>({ root: start.root, varFiles: start.varFiles, typed: new Map() });
  const [inspection, setInspection] = useState<DraftInspection>();
  const asked = useRef(0);

  const rootIn = ({ roots, paths }: UploadView): string | undefined => {
    const stands = roots.includes(choices.root ?? "") || paths.some((path) => path.startsWith(`${choices.root}/`));
    return stands ? choices.root : roots.length === 1 ? roots[0] : undefined;
  };

  const varFilesIn = (paths: readonly string[], root = "."): string[] =>
    choices.varFiles.filter((path) => paths.includes(pathInUpload(root, path)));

  async function inspect(upload: UploadView, typed = choices.typed): Promise<{ draft: Draft; found: DraftInspection }> {
    const root = rootIn(upload);
    const draftWith = (variables: Draft["variables"]): Draft => ({
      uploadId: upload.id,
      root,
      varFiles: varFilesIn(upload.paths, root),
      variables,
      basedOnId: start.basedOnId,
    });
    const typeOf = (name: string): Draft["variables"][number]["type"] =>
      inspection?.variables.find((variable) => variable.name === name)?.type;
    const variables = Array.from(typed, ([name, text]) => ({ name, text, type: typeOf(name) }));

    const question = ++asked.current;
    const found = await dataOf(inspectDraftAction({ workspace, ...draftWith(variables) }));
    const loaded = found.variables.length > 0 || found.diagnostics.length === 0;
    // What was typed for a variable that the files have since lost would be an error with no field to mend it in.
    const declared = new Map([...typed].filter(([name]) => found.variables.some((variable) => variable.name === name)));
    if (declared.size < typed.size && found.diagnostics.some(({ code }) => code === "undeclared-variable"))
      return inspect(upload, declared);
    // A file that does not parse should not empty the form.
    if (question === asked.current)
      setInspection((earlier) => (loaded ? found : { ...found, variables: earlier?.variables ?? [] }));
    return {
      found,
      draft: draftWith(variables),
    };
  }

  const resets = [...choices.typed].filter(([, text]) => text === null).join();
  const inspectStored = useEffectEvent(() => {
    if (upload && rootIn(upload)) inspect(upload).catch(({ message }: Error) => onError(message));
  });
  useEffect(() => inspectStored(), [generation, choices.root, choices.varFiles, resets]);

  const root = upload && rootIn(upload);
  const varFiles = varFilesIn(paths, root);
  return {
    ...choices,
    root,
    varFiles,
    lostVarFiles: root ? choices.varFiles.filter((path) => !varFiles.includes(path)) : [],
    inspection,
    choose: (changed) => setChoices({ ...choices, ...changed }),
    async check(upload) {
      const { draft, found } = await inspect(upload);
      if (found.diagnostics.length > 0) return undefined;
      const missing = found.variables.filter(({ origin }) => !origin).map(({ name }) => name);
      if (missing.length > 0) throw new Error(`Give ${missing.join(", ")} a value first.`);
      return { ...draft, stateOffer: found.stateOffer };
    },
  };
}
