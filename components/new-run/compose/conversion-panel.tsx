import { type FormEvent, type ReactNode, useState } from "react";
import type { DraftState } from "@/components/new-run/use-draft";
import { Diagnostics } from "@/components/source/diagnostics";
import { Button } from "@/components/ui/button";
import { Checkbox, Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import type { ComposeReport } from "@/lib/jobs/compose";
import type { ConversionState } from "./use-conversion";

type ChoiceProps = Readonly<{
  legend: string;
  hint: string;
  all: readonly string[];
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}>;

function Choice({ legend, hint, all, chosen, onChange }: ChoiceProps): ReactNode {
  return (
    <fieldset className="grid min-w-0 content-start gap-1.5">
      <legend className="mb-1.5 text-sm font-medium">{legend}</legend>
      {all.map((one) => (
        <Checkbox
          key={one}
          label={<span className="font-mono wrap-anywhere">{one}</span>}
          checked={chosen.includes(one)}
          onValue={(isOn) => onChange(isOn ? [...chosen, one] : chosen.filter((other) => other !== one))}
        />
      ))}
      <p className="text-xs text-muted">{hint}</p>
    </fieldset>
  );
}

/** Profiles are a variable of the configuration, so choosing one needs no new conversion. */
function Profiles({ report, draft }: Readonly<{ report: ComposeReport; draft: DraftState }>): ReactNode {
  const typed = draft.choices.typed.find(({ name }) => name === "profiles")?.text;
  const text = typed ?? draft.inspection?.variables.find(({ name }) => name === "profiles")?.text;
  const isOn = (profile: string): boolean =>
    text === undefined ? report.activeProfiles.includes(profile) : text.includes(JSON.stringify(profile));
  return (
    <Choice
      legend="Profiles"
      hint="Their services run only while they are on."
      all={report.profiles}
      chosen={report.profiles.filter(isOn)}
      onChange={(chosen) => draft.type("profiles", JSON.stringify(chosen))}
    />
  );
}

function Warnings({ report: { diagnostics, moreWarnings } }: Readonly<{ report: ComposeReport }>): ReactNode {
  if (diagnostics.length === 0) return <Notice tone="green">Every key was carried over.</Notice>;
  return (
    <Notice tone="amber">
      <b className="font-semibold">{plural(diagnostics.length + moreWarnings, "thing")} to check.</b> The top of main.tf
      lists {moreWarnings > 0 ? "them all" : "them too"}.
      <ul aria-label="To check" tabIndex={0} className="mt-1.5 grid max-h-48 gap-1.5 overflow-y-auto">
        {diagnostics.map(({ summary, detail, location }, index) => (
          <li key={index}>
            {location && (
              <span className="mr-2 font-mono text-xs text-muted">
                {location.file}:{location.line}
              </span>
            )}
            <span className="font-medium">{summary}:</span> {detail}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

type Props = Readonly<{ conversion: ConversionState; draft: DraftState; hasEdits: boolean }>;

export function ConversionPanel({ conversion, draft, hasEdits }: Props): ReactNode {
  const { isPending, busy, report, failure } = conversion;
  const [name, setName] = useState(report?.name ?? "");
  const [files, setFiles] = useState(report?.files ?? []);
  const isChanged = name !== report?.name || String(files) !== String(report.files);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (isPending || !hasEdits || confirm("Convert again, and lose your edits to the configuration?"))
      conversion.convert({ name, files: [...files] });
  };
  const [title, description] = !isPending
    ? ["Converted from Compose", "Read the configuration below, and edit it, before you plan."]
    : report || failure
      ? ["These Compose files are not converted yet", "Mend them below, or upload other files."]
      : ["Converting from Compose…"];
  return (
    <form onSubmit={submit} className="min-w-0">
      <Section
        {...{ title, description }}
        actions={
          (isPending ? report || failure : isChanged) && (
            <Button type="submit" look="primary" busy={busy}>
              Convert again
            </Button>
          )
        }
      >
        <div className="grid grid-cols-1 gap-3 p-4 empty:hidden">
          {report && (
            <div className="grid grid-cols-1 items-start gap-4 sm:grid-cols-3">
              <Input
                label="Project name"
                hint="Containers, networks and volumes are named after it."
                value={name}
                onValue={setName}
                code
              />
              <Choice
                legend="Compose files"
                hint={
                  files.length > 0
                    ? "Merged in the order that you tick them."
                    : "With none ticked, those that Compose would read."
                }
                all={report.candidates}
                chosen={files}
                onChange={setFiles}
              />
              {report.profiles.length > 0 && <Profiles {...{ report, draft }} />}
            </div>
          )}
          {failure && <Notice tone="red">{failure}</Notice>}
          {report && (isPending ? <Diagnostics diagnostics={report.diagnostics} /> : <Warnings report={report} />)}
        </div>
      </Section>
    </form>
  );
}
