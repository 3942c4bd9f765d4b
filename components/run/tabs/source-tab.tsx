"use client";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Line, Place } from "@/components/review/use-place";
import { useEntries, useGraph } from "@/components/review/use-review";
import { LinkToRun } from "@/components/run/run-link";
import type { RunPage } from "@/components/run/run-page";
import { firstFile } from "@/components/source/first-file";
import { SourceFile } from "@/components/source/source-file";
import { buttonStyle } from "@/components/ui/button-style";
import { Checkbox, Select } from "@/components/ui/fields";
import { plural } from "@/components/ui/plural";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";

type Props = RunPage & Readonly<{ url: string; place: Place }>;

function useMarkedLine(url: string, { line, selection }: Place): Line | undefined {
  const block = useEntries(url).data?.find(({ key }) => key === selection)?.block ?? selection;
  const declared = useGraph(url)?.find(({ id }) => id === block)?.location;
  return line ?? declared;
}

/** Shows the marked file until the reader picks another, compared with the one last applied. */
export function SourceTab({ run, role, files: { uploadId, files, lastApplied }, url, place }: Props): ReactNode {
  const mark = useMarkedLine(url, place);
  const [picked, setPicked] = useState<{ path: string; despite?: Line }>();
  const [comparing, setComparing] = useState(true);
  const changed = files.filter(({ change }) => change);
  const unchanged = files.filter(({ change }) => !change).map(({ path }) => path);
  const opening = mark?.file ?? firstFile((changed.length > 0 ? changed : files).map(({ path }) => path));
  const path = picked && picked.despite === mark ? picked.path : opening;
  const change = files.find((file) => file.path === path)?.change;
  const compared = change === "removed" || (comparing && change) ? change : undefined;

  const download = (what: string, label: string): ReactNode => (
    <a href={`/api/v1/runs/${run.id}/${what}`} className={buttonStyle()}>
      <Download aria-label="Download" /> {label}
    </a>
  );
  return (
    <>
      <div className="grid grid-cols-1 gap-1.5 border-b px-3 py-2">
        <div className="flex items-center gap-2">
          <Select
            aria-label="File"
            options={[...changed.map(({ path, change }) => [path, `${path} (${change})`] as const), ...unchanged]}
            value={path}
            onValue={(path) => setPicked({ path, despite: mark })}
            code
            className="py-1!"
          />
          {allows(role, "run.download") && download("files", "Files")}
          {allows(role, "run.download") && run.editedInBrowser && download("patch", "Edits as a patch")}
        </div>
        {lastApplied && (
          <div className="flex flex-wrap justify-between gap-x-3 text-sm">
            <p className="text-muted">
              {changed.length > 0 ? plural(changed.length, "file") : "No file"} changed since{" "}
              <LinkToRun run={lastApplied} />
              {runKinds[run.kind].appliedHere && " was applied"}.
            </p>
            {changed.length > 0 && <Checkbox label="Show differences" checked={comparing} onValue={setComparing} />}
          </div>
        )}
      </div>
      <SourceFile
        key={`${path} ${compared}`}
        workspace={run.workspace}
        uploadId={change === "removed" ? undefined : uploadId}
        earlier={compared && { uploadId: compared === "added" ? undefined : lastApplied?.uploadId }}
        {...{ path, mark }}
      />
    </>
  );
}
