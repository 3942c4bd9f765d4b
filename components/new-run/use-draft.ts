import { useEffect, useEffectEvent, useRef, useState } from "react";
import { inspectDraftAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import { joinPaths } from "@/lib/config/editing/scope";
import type { TypedValue } from "@/lib/server/drafts/content";
import type { DraftInspection, SavedPart } from "@/lib/server/drafts/drafts";
import type { DraftStart } from "@/lib/server/drafts/start";
import type { Draft } from "@/lib/server/runs/create";
import type { UploadView } from "@/lib/server/uploads/uploads";
import type { DraftFiles } from "./use-draft-files";

/** Each inspection starts a process, so it waits for a pause in the typing. */
const PAUSE_MS = 700;

type Choices = Readonly<{ root?: string; varFiles: readonly string[]; typed: readonly TypedValue[] }>;
type Inputs = Draft & SavedPart;

export type DraftState = Readonly<{
  /** As they were made, whatever the files have. */
  choices: Choices;
  root?: string;
  varFiles: readonly string[];
  /** Variable files that were chosen, and that the upload no longer has. */
  lostVarFiles: readonly string[];
  inspection?: DraftInspection;
  /** Why the last inspection did not come. */
  failure?: string;
  choose(choices: Partial<Choices>): void;
  type(name: string, text: string | null): void;
  inspect(upload: UploadView): Promise<Readonly<{ inputs: Inputs; found: DraftInspection }>>;
}>;

/** The root folder and the variables of a new run, and what the worker makes of them. */
export function useDraft(
  workspace: string,
  { entry, content }: DraftStart,
  { upload, paths, generation }: DraftFiles,
  isPlanning: boolean,
): DraftState {
  const [chosen, setChosen] = useState<Choices>({
    root: content.root,
    varFiles: content.varFiles,
    typed: content.typed,
  });
  const [inspection, setInspection] = useState<DraftInspection>();
  const [failure, setFailure] = useState<string>();
  const asked = useRef(0);
  const inspected = useRef(chosen.typed);

  const declared = new Map(inspection?.variables.map((variable) => [variable.name, variable]));
  const described = (value: TypedValue): TypedValue => {
    const variable = declared.get(value.name);
    return { ...value, type: variable?.type ?? value.type, secret: value.secret || !!variable?.masked };
  };
  const choices = { ...chosen, typed: chosen.typed.map(described) };

  const rootIn = ({ roots, paths }: UploadView): string | undefined => {
    if (roots.length === 0) return undefined;
    const stands = roots.includes(choices.root ?? "") || paths.some((path) => path.startsWith(`${choices.root}/`));
    return stands ? choices.root : roots.length === 1 ? roots[0] : undefined;
  };

  // A variable file's path is from the root, and may lead out of it.
  const varFilesIn = (paths: readonly string[], root = "."): string[] =>
    choices.varFiles.filter((path) => paths.includes(joinPaths(root, path)));

  async function inspect(upload: UploadView, typed = choices.typed): ReturnType<DraftState["inspect"]> {
    const root = rootIn(upload);
    const inputs = {
      uploadId: upload.id,
      root,
      varFiles: varFilesIn(upload.paths, root),
      variables: typed.flatMap(({ name, type, text }) => (text === undefined ? [] : { name, type, text })),
      basedOnId: content.basedOnId,
      entry,
      kept: typed.flatMap(({ name, text }) => (text === undefined ? name : [])),
    };
    const question = ++asked.current;
    inspected.current = chosen.typed;
    const found = await dataOf(inspectDraftAction({ workspace, ...inputs }));
    // What was typed for a variable that the files have since lost would be an error with no field to mend it in.
    const lost = found.diagnostics.flatMap(({ variable }) =>
      variable && !found.variables.some(({ name }) => name === variable) ? variable : [],
    );
    const standing = typed.filter(({ name }) => !lost.includes(name));
    if (standing.length < typed.length) return inspect(upload, standing);
    if (question === asked.current) {
      // A file that does not parse should not empty the form.
      const isLoaded = found.variables.length > 0 || found.diagnostics.length === 0;
      setInspection((earlier) => (isLoaded ? found : { ...found, variables: earlier?.variables ?? [] }));
      setFailure(undefined);
    }
    return { found, inputs };
  }

  const inspectStored = useEffectEvent(() => {
    if (upload && rootIn(upload) && !isPlanning) inspect(upload).catch(({ message }: Error) => setFailure(message));
  });
  const resets = String(chosen.typed.flatMap(({ name, text }) => (text === null ? name : [])));
  useEffect(() => inspectStored(), [generation, chosen.root, chosen.varFiles, resets]);
  useEffect(() => {
    const timer = setTimeout(() => inspected.current !== chosen.typed && inspectStored(), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [chosen.typed]);
  useEffect(() => {
    if (!failure) return;
    const timer = setInterval(() => inspectStored(), 5 * PAUSE_MS);
    return () => clearInterval(timer);
  }, [failure]);

  const root = upload && rootIn(upload);
  const varFiles = varFilesIn(paths, root);
  return {
    choices,
    root,
    varFiles,
    lostVarFiles: root ? choices.varFiles.filter((path) => !varFiles.includes(path)) : [],
    inspection,
    failure,
    choose: (changed) => setChosen({ ...chosen, ...changed }),
    type: (name, text) =>
      setChosen({
        ...chosen,
        typed: [...chosen.typed.filter((value) => value.name !== name), described({ name, text, secret: false })],
      }),
    inspect: (upload) => inspect(upload),
  };
}
