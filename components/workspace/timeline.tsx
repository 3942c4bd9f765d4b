"use client";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { KindSymbol } from "@/components/diff/kinds";
import { Rows } from "@/components/diff/rows";
import { MomentLine } from "@/components/history/container-entry";
import { Select } from "@/components/ui/fields";
import { Section } from "@/components/ui/page";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { ContainerMoment } from "@/lib/server/history/moments";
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

function VersionItem({ kind, notes, rows, version }: TimelineEntry): ReactNode {
  return (
    <li className="flex gap-3 px-4 py-3">
      <span className="pt-0.5">
        <KindSymbol kind={kind} />
      </span>
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1.5">
        <VersionLine version={version} />
        <p className="text-sm wrap-anywhere">{[DONE[kind] && `${DONE[kind]}.`, ...notes].join(" ")}</p>
        {rows.length > 0 && <Rows rows={rows} />}
      </div>
    </li>
  );
}

type Entry = TimelineEntry | ContainerMoment;

/** With an attribute, only the versions that changed it. */
function narrowed(entry: Entry, attribute: string, isShort = false): Entry[] {
  if (!("rows" in entry)) return attribute ? [] : [entry];
  if (isShort && !attribute && entry.kind === "create") return [{ ...entry, rows: [] }];
  // The attribute may be among the rows that have not been loaded.
  const mayBe = ({ path, more }: DiffRow): boolean =>
    more ? attribute.startsWith(path.split("[")[0]) : path === attribute;
  const rows = entry.rows.filter((row) => (attribute ? mayBe(row) : !row.folded));
  return attribute && rows.length === 0 ? [] : [{ ...entry, rows }];
}

/** `isShort` is for a page that has the attributes below it. */
export function Timeline({ entries, isShort }: Readonly<{ entries: readonly Entry[]; isShort?: boolean }>): ReactNode {
  const [attribute, setAttribute] = useState("");
  const paths = [
    ...new Set(
      entries.flatMap((entry) => ("rows" in entry ? entry.rows.flatMap(({ path, more }) => (more ? [] : path)) : [])),
    ),
  ].sort();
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
      <ol
        aria-label="History of the resource"
        tabIndex={isShort ? 0 : undefined}
        className={clsx("divide-y -outline-offset-2", isShort && "max-h-96 overflow-y-auto")}
      >
        {entries
          .flatMap((entry) => narrowed(entry, attribute, isShort))
          .map((entry) =>
            "rows" in entry ? (
              <VersionItem key={`${entry.version.serial} ${entry.kind}`} {...entry} />
            ) : (
              <li key={entry.id} className="flex flex-wrap items-center gap-x-2 px-4 py-2 text-sm">
                <MomentLine entry={entry} />
              </li>
            ),
          )}
      </ol>
    </Section>
  );
}
