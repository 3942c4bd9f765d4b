import clsx from "clsx";
import { EqualNot } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { type Page, takePage } from "@/lib/server/paging";
import type { Column, Row } from "@/lib/server/projects/comparison";

type Props<Cell> = Readonly<{
  title: string;
  description?: string;
  /** What a row is. */
  heading: string;
  empty: string;
  columns: readonly Column[];
  rows: readonly Row<Cell>[];
  page: Page;
  /** The badges beside a row's name. */
  mark?(row: Row<Cell>): ReactNode;
  cell(cell: Cell): ReactNode;
}>;

/** A table with a column for each workspace. On a phone, a row's name takes a line of its own. */
export function SideBySide<Cell>({
  title,
  description,
  heading,
  empty,
  columns,
  page,
  mark,
  cell,
  ...props
}: Props<Cell>): ReactNode {
  const { rows } = takePage(props.rows, page);
  if (rows.length === 0 && page > 1) return null;
  const line =
    "grid auto-cols-[minmax(9rem,1fr)] gap-x-4 gap-y-1 px-4 md:grid-flow-col md:grid-cols-[minmax(14rem,1fr)]";
  return (
    <Section {...{ title, description }}>
      {rows.length === 0 ? (
        <p className="px-4 py-3 text-sm text-muted">{empty}</p>
      ) : (
        <div
          role="region"
          aria-label={`${title}, side by side`}
          tabIndex={0}
          className="overflow-x-auto -outline-offset-2"
        >
          <table aria-label={title} className="w-full text-left text-sm">
            <thead className="text-xs text-muted">
              <tr className={clsx(line, "grid-flow-col py-1.5")}>
                <th scope="col" className="font-medium max-md:sr-only">
                  {heading}
                </th>
                {columns.map(({ name }) => (
                  <th key={name} scope="col" className="font-medium wrap-anywhere">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={row.key} className={clsx(line, "border-t py-2")}>
                  <th
                    scope="row"
                    style={{ "--columns": columns.length } as object}
                    className="flex flex-wrap content-start items-center gap-x-2 gap-y-1 font-mono text-xs leading-5 font-semibold wrap-anywhere max-md:col-span-(--columns)"
                  >
                    {row.key} {mark?.(row)}
                  </th>
                  {row.cells.map((one, index) => (
                    <td key={index} className="wrap-anywhere">
                      {cell(one)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Section>
  );
}

export const Differs = (): ReactNode => (
  <Badge tone="amber">
    <EqualNot /> Differs
  </Badge>
);
