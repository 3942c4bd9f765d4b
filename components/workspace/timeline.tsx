"use client";
import { type ReactNode, useState } from "react";
import { KindSymbol } from "@/components/diff/kinds";
import { Rows } from "@/components/diff/rows";
import { Select } from "@/components/ui/fields";
import { Section } from "@/components/ui/page";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { TimelineEntry } from "@/lib/server/history/timeline";
import { VersionLine } from "./version-line";

const DONE: Partial<Record<ChangeKind, string>> = {
  create: "Created",
  update: "Updated",
  replace: "Replaced",
  destroy: "Destroyed",
  import: "Imported",
  forget: "Forgotten, and left on the host",
};

export function Timeline({ entries }: Readonly<{ entries: readonly TimelineEntry[] }>): ReactNode {
  const [attribute, setAttribute] = useState("");
  const paths = [...new Set(entries.flatMap(({ rows }) => rows.map(({ path }) => path)))].sort();
  const shown = entries
    .map((entry) => ({
      ...entry,
      rows: entry.rows.filter(({ path, folded }) => (attribute ? path === attribute : !folded)),
    }))
    .filter(({ rows }) => !attribute || rows.length > 0);
  return (
    <Section
      title="History"
      actions={
        <Select
          aria-label="Attribute"
          options={[["", "Every attribute"], ...paths]}
          value={attribute}
          onValue={setAttribute}
          className="w-52! py-1!"
        />
      }
    >
      <ol aria-label="History of the resource" className="divide-y">
        {shown.map(({ kind, notes, rows, version }) => (
          <li key={`${version.serial} ${kind}`} className="flex gap-3 px-4 py-3">
            <span className="pt-0.5">
              <KindSymbol kind={kind} />
            </span>
            <div className="grid min-w-0 flex-1 grid-cols-1 gap-1.5">
              <VersionLine version={version} />
              <p className="text-sm wrap-anywhere">{[DONE[kind] && `${DONE[kind]}.`, ...notes].join(" ")}</p>
              {rows.length > 0 && <Rows rows={rows} />}
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}
