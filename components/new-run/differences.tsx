import type { ReactNode } from "react";
import { KindSymbol } from "@/components/diff/kinds";
import type { Differences, ValueChange } from "@/lib/server/drafts/differences";
import type { FileChange } from "@/lib/server/uploads/manifest";

const MOST_LISTED = 12;
const LONGEST_VALUE = 40;
const KINDS = { added: "create", changed: "update", removed: "destroy" } as const;

type Row = Readonly<{ name: string; change: FileChange; how: string }>;

type Props = Readonly<{
  differences: Differences;
  files: ReadonlyMap<string, FileChange>;
  root?: string;
  varFiles: readonly string[];
}>;

const shown = (text: string | undefined): string =>
  text === undefined ? "nothing" : `“${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}”`;

function valueRow({ name, before, after, origin, secret }: ValueChange): Row {
  const how = secret ? `a secret, now from ${origin}` : `${shown(before)} → ${shown(after)}`;
  return { name: `var.${name}`, change: "changed", how };
}

function rowsOf({ differences: { applied, values }, files, root, varFiles }: Props): Row[] {
  const only = (these: readonly string[], others: readonly string[], change: FileChange, how: string): Row[] =>
    these.filter((path) => !others.includes(path)).map((name) => ({ name, change, how }));
  return [
    ...only(root ? [root] : [], [applied.root], "changed", `is the folder, in place of ${applied.root}`),
    ...values.map(valueRow),
    ...only(varFiles, applied.varFiles, "added", "now in use"),
    ...only(applied.varFiles, varFiles, "removed", "no longer in use"),
    ...Array.from(files, ([name, change]) => ({ name, change, how: change })),
  ];
}

export function DifferenceList(props: Props): ReactNode {
  const rows = rowsOf(props);
  if (rows.length === 0) return <p className="text-muted">Nothing differs from what is applied.</p>;
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
      <span className="text-muted">Differs from what is applied:</span>
      <ul aria-label="Differences" className="flex min-w-0 flex-wrap gap-x-4 gap-y-1">
        {rows.slice(0, MOST_LISTED).map(({ name, change, how }) => (
          <li key={name + how} className="flex min-w-0 items-center gap-1.5">
            <KindSymbol kind={KINDS[change]} />
            <span className="min-w-0 wrap-anywhere">
              <span className="font-mono text-xs font-semibold">{name}</span> {how}
            </span>
          </li>
        ))}
        {rows.length > MOST_LISTED && <li className="text-muted">and {rows.length - MOST_LISTED} more</li>}
      </ul>
    </div>
  );
}
