"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { createRunAction } from "@/app/actions/drafts";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { Diagnostics } from "@/components/source/diagnostics";
import { Button } from "@/components/ui/button";
import { Checkbox, Input, Select } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { DraftStart } from "@/lib/server/drafts/start";
import type { Example } from "@/lib/server/uploads/examples";
import { ConversionPanel } from "./compose/conversion-panel";
import { useConversion } from "./compose/use-conversion";
import { DifferenceList } from "./differences";
import { DraftNotices } from "./draft-notices";
import { fileChanges } from "./file-changes";
import { FilesEditor } from "./files-editor";
import { PlanOptionFields, withoutBlankLines } from "./plan-options";
import { RestoredNotice, SavingProblem, SavingState } from "./saving/saving-notices";
import { type Choice, uploadChoice } from "./send-files";
import { SourcePicker } from "./source-picker";
import { Origin, OtherStarts } from "./starting-point";
import { StateOffer } from "./state-offer";
import { useDraft } from "./use-draft";
import { useDraftFiles } from "./use-draft-files";
import { useSaving } from "./saving/use-saving";
import { VariablesSection } from "./variables-section";

type Props = Readonly<{
  workspace: string;
  start: DraftStart;
  examples: readonly Example[];
  paste: boolean;
  external: boolean;
  /** The file to show first. */ open?: string;
}>;

export function NewRunForm({ workspace, examples, paste, external, open, ...props }: Props): ReactNode {
  const router = useRouter();
  // The page's data may be loaded again under the form, and would then have this very draft.
  const [start] = useState(props.start);
  const [error, setError] = useState<string>();
  const uploading = useTask({ refresh: false, onError: setError });
  const planning = useTask({ refresh: false, onError: setError });
  const files = useDraftFiles(workspace, start.upload, start.content.edits, paste);
  const draft = useDraft(workspace, start, files, planning.busy);
  const conversion = useConversion(workspace, files);
  const [picking, setPicking] = useState<"files" | "plan" | undefined>(external ? "plan" : undefined);
  const [options, setOptions] = useState(start.content.options);
  const [message, setMessage] = useState(start.content.message);
  const [planOnly, setPlanOnly] = useState(start.content.planOnly);
  const [movesIn, setMovesIn] = useState(start.content.movesIn);
  const hasOwnFiles = start.content.hasOwnFiles || files.generation > 0;
  const saving = useSaving(workspace, start, {
    ...{ uploadId: files.upload?.id, hasOwnFiles, edits: [...files.edits], basedOnId: start.content.basedOnId },
    ...{ ...draft.choices, options, message, planOnly, movesIn },
  });

  const form = useRef<HTMLDivElement>(null);
  const [refusals, setRefusals] = useState(0);
  useEffect(() => {
    if (refusals === 0) return;
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    form.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [refusals]);

  const replaceFiles: typeof files.replace = (upload) => {
    files.replace(upload);
    setPicking(undefined);
    setError(undefined);
  };
  const choose = (choice: Choice): void =>
    uploading.run(async () => replaceFiles(await uploadChoice(workspace, choice)));
  const readEdits = (): void => uploading.run(async () => draft.inspect(await files.save()));
  const plan = (): void => {
    setError(undefined);
    planning.run(async () => {
      const { inputs, found } = await draft.inspect(await files.save());
      if (found.diagnostics.length > 0) return setRefusals((count) => count + 1);
      const missing = found.variables.filter(({ origin }) => !origin).map(({ name }) => name);
      if (missing.length > 0) throw new Error(`Give ${missing.join(", ")} a value first.`);
      const { stateOffer } = found;
      const wanted =
        movesIn && stateOffer && "resources" in stateOffer
          ? { operation: { kind: "move-in", path: stateOffer.path } as const, message: message || "Move a state in" }
          : { operation: hasOwnFiles ? undefined : start.revert, message };
      const run = { workspace, ...inputs, ...wanted, planOnly, options: withoutBlankLines(options) };
      const { id } = await saving.saver.endWith((draftVersion) => dataOf(createRunAction({ ...run, draftVersion })));
      router.push(`/runs/${id}`);
    });
  };

  const problem = error && <Notice tone="red">{error}</Notice>;
  if (picking || files.paths.length === 0) {
    const edited = [...files.edits.keys()].filter((path) => files.edits.get(path));
    return (
      <>
        {problem}
        {picking === "files" && edited.length > 0 && (
          <Notice tone="amber">Other files take the place of these, with your edits to {edited.join(", ")}.</Notice>
        )}
        {!picking && <OtherStarts {...{ workspace, start }} />}
        <SourcePicker
          examples={examples}
          busy={uploading.busy}
          external={picking === "plan"}
          workspace={async () => workspace}
          onChoose={choose}
          onPaste={() => replaceFiles(undefined)}
        />
        {picking && files.paths.length > 0 && (
          <Button onClick={() => setPicking(undefined)} className="justify-self-start">
            Keep the current files
          </Button>
        )}
      </>
    );
  }

  const inspection = draft.inspection?.uploadId === files.upload?.id ? draft.inspection : undefined;
  const hasField = (name?: string): boolean => !!inspection?.variables.some((variable) => variable.name === name);
  const found = inspection?.diagnostics.filter(({ variable }) => !hasField(variable));
  // The failed run's errors stand until its files are saved anew, as only a plan can find most of them.
  const diagnostics = found?.length ? found : files.upload === start.upload ? start.diagnostics : [];
  const differences = inspection?.differences;
  const applied = differences && { ...differences.applied, changes: fileChanges(differences.files, files) };
  const roots = [...new Set([...(files.upload?.roots ?? []), ...(draft.root ? [draft.root] : [])])];
  return (
    <div
      ref={form}
      className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_21rem] lg:grid-rows-[auto_auto_1fr]"
    >
      <div className="col-span-full grid grid-cols-1 gap-2">
        <RestoredNotice {...{ workspace, start }} {...saving} />
        <section aria-label="What this run starts from" className="card grid grid-cols-1 gap-2 px-4 py-3 text-sm">
          <Origin {...{ start, hasOwnFiles, planOnly }} />
          {differences && applied ? (
            <DifferenceList
              differences={differences}
              files={applied.changes}
              root={draft.root}
              varFiles={draft.varFiles}
            />
          ) : (
            start.applied && (
              <p className="text-muted">
                {draft.root && !draft.failure
                  ? "Comparing with what is applied…"
                  : "Not yet compared with what is applied."}
              </p>
            )
          )}
          <OtherStarts {...{ workspace, start }} />
        </section>
        {conversion && (
          <ConversionPanel
            key={`${files.generation} ${!conversion.report}`}
            {...{ conversion, draft }}
            hasEdits={files.edits.size > 0 || files.upload?.id !== conversion.uploadId}
          />
        )}
        <DraftNotices {...{ start, draft }} destroys={options.mode === "destroy"} />
        {inspection?.stateOffer && <StateOffer offer={inspection.stateOffer} taken={movesIn} onChange={setMovesIn} />}
        <Diagnostics diagnostics={diagnostics} />
      </div>
      <Section
        title="Files"
        actions={
          <div className="flex flex-wrap gap-2">
            <Button look="quiet" onClick={() => setPicking("plan")}>
              Import a plan
            </Button>
            <Button disabled={conversion?.busy} onClick={() => setPicking("files")}>
              Upload other files
            </Button>
          </div>
        }
      >
        <FilesEditor
          key={files.generation}
          {...{ workspace, files, applied }}
          root={draft.root}
          first={open}
          mark={(conversion?.isPending ? conversion.report?.diagnostics : diagnostics)?.[0]?.location}
        />
      </Section>
      <div className="grid grid-cols-1 gap-4 lg:row-span-2">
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
        {!conversion?.isPending && <VariablesSection {...{ draft, files }} busy={uploading.busy} onRead={readEdits} />}
        <div className="card grid grid-cols-1 gap-4 p-4">
          <PlanOptionFields options={options} onChange={setOptions} />
          <Checkbox
            label="Plan only"
            hint="To look at: it can never be approved or applied."
            checked={planOnly}
            disabled={start.base?.planOnly}
            onValue={setPlanOnly}
          />
        </div>
      </div>
      <div className="card grid grid-cols-1 gap-2 p-3">
        <div className="flex items-center gap-3">
          <Input aria-label="Message" placeholder="What is this change for?" value={message} onValue={setMessage} />
          <Button look="primary" busy={planning.busy} disabled={conversion?.isPending} onClick={plan}>
            Plan
          </Button>
        </div>
        <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-3">
          <p className="text-xs text-muted">Nothing changes until the plan is approved.</p>
          <SavingState {...{ workspace, start }} {...saving} />
        </div>
        <div aria-live="polite" className="grid grid-cols-1 gap-2 empty:hidden">
          <SavingProblem {...saving} />
          {problem || (draft.failure && saving.state.kind !== "failing" && <Notice tone="red">{draft.failure}</Notice>)}
        </div>
      </div>
    </div>
  );
}
