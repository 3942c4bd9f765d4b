"use client";
// As a server component, the table would be sent twice: as HTML, and as elements that are far larger than its data.
import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { resourcesHref } from "@/components/workspace/links";
import type { PublishedPort } from "@/lib/providers/docker/health/health";
import type { ContainerHealth } from "@/lib/server/health/health";
import type { ContainerQuery, SortKey } from "@/lib/server/overview/containers";
import { ContainerBadge } from "./badges";
import { shortImage } from "./image-name";
import { Uptime } from "./uptime";

const MOST_PORTS = 4;

function portText({ ip, external, internal, protocol }: PublishedPort): string {
  const address = !ip || ip === "0.0.0.0" || ip === "::" ? "" : ip.includes(":") ? `[${ip}]:` : `${ip}:`;
  return `${address}${external} → ${internal}${protocol === "tcp" ? "" : `/${protocol}`}`;
}

function portList({ ports }: ContainerHealth): ReactNode {
  const texts = [...new Set(ports.map(portText))];
  const rest = texts.length > MOST_PORTS ? [`and ${texts.length - MOST_PORTS} more`] : [];
  return [...texts.slice(0, MOST_PORTS), ...rest].map((text) => (
    <span key={text} className="block font-mono text-xs whitespace-nowrap">
      {text}
    </span>
  ));
}

/** On a phone a row is a few lines of text with no headings, so a number there says what it is. */
const onPhone = (text: string): ReactNode => <span className="md:hidden">{text}</span>;

type Column = Readonly<{ label: string; style?: string; cell(container: ContainerHealth): ReactNode }>;

const COLUMNS: Record<SortKey | "ports", Column> = {
  name: {
    label: "Name",
    style: "min-w-0 max-md:basis-[50%] max-md:grow",
    cell: ({ workspace, address, name }) => (
      <Link href={resourcesHref(workspace, { address })} className="group block wrap-anywhere">
        <span className="font-semibold group-hover:underline">{name ?? address}</span>{" "}
        {name && <span className="block font-mono text-xs text-muted max-md:hidden">{address}</span>}
      </Link>
    ),
  },
  health: {
    label: "Health",
    style: "max-md:min-w-[35%] max-md:text-right",
    cell: (container) => (
      <>
        <ContainerBadge {...container} />
        {container.tasks && (
          <span className="block text-xs whitespace-nowrap text-muted">
            {container.tasks.running} of {plural(container.tasks.wanted, "task")} running
          </span>
        )}
        {container.stale && container.seenAt && (
          <span className="block text-xs text-muted">
            <Time label="seen" at={container.seenAt} />
          </span>
        )}
      </>
    ),
  },
  workspace: {
    label: "Workspace",
    style: "wrap-anywhere md:min-w-32",
    cell: ({ workspace }) => (
      <Link href={`/workspaces/${workspace}`} className="inline-block py-0.5 hover:underline">
        {workspace}
      </Link>
    ),
  },
  host: {
    label: "Host",
    style: "max-md:text-muted",
    cell: ({ host }) =>
      host && (
        <>
          {onPhone("on ")}
          {host}
        </>
      ),
  },
  image: {
    label: "Image",
    style: "font-mono text-xs wrap-anywhere md:min-w-40",
    cell: ({ image }) => (image ? shortImage(image) : <span className="font-sans text-muted italic">secret</span>),
  },
  uptime: {
    label: "Uptime",
    style: "whitespace-nowrap max-md:text-muted",
    cell: ({ state, startedAt, stale }) =>
      state === "running" &&
      startedAt &&
      !stale && (
        <>
          {onPhone("up ")}
          <Uptime key={startedAt} since={startedAt} />
        </>
      ),
  },
  restarts: {
    label: "Restarts",
    style: "tabular-nums",
    cell: ({ restarts }) =>
      restarts > 0 ? (
        <>
          {restarts}
          {onPhone(restarts === 1 ? " restart" : " restarts")}
        </>
      ) : (
        <span className="text-muted max-md:hidden">0</span>
      ),
  },
  ports: { label: "Ports", cell: portList },
};

type ColumnKey = keyof typeof COLUMNS;

function Heading({ column, query }: Readonly<{ column: ColumnKey; query: ContainerQuery }>): ReactNode {
  const { label } = COLUMNS[column];
  const { sort = "health", order, ...filter } = query;
  const isSorted = sort === column;
  const Arrow = order ? ArrowUp : ArrowDown;
  const next = { ...filter, sort: column, ...(isSorted && !order && { order: "reverse" }) };
  return (
    <th
      scope="col"
      aria-sort={isSorted ? (order ? "descending" : "ascending") : undefined}
      className={clsx("font-medium md:px-2 md:py-1.5 md:first:pl-4", column === "ports" && "max-md:hidden")}
    >
      {column === "ports" ? (
        label
      ) : (
        <Link
          href={{ query: next }}
          replace
          scroll={false}
          className={clsx("inline-flex items-center gap-1 py-1 hover:text-ink", isSorted && "text-ink")}
        >
          {label} {isSorted && <Arrow className="size-3!" />}
        </Link>
      )}
    </th>
  );
}

type Props = Readonly<{
  containers: readonly ContainerHealth[];
  query: ContainerQuery;
  /** The columns to add, for containers that are in several places. */
  places?: readonly ("workspace" | "host")[];
}>;

export function ContainerTable({ containers, query, places = [] }: Props): ReactNode {
  const columns: ColumnKey[] = ["name", "health", ...places, "image", "uptime", "restarts", "ports"];
  const line = "max-md:flex max-md:flex-wrap max-md:items-baseline max-md:gap-x-3 max-md:px-4";
  return (
    <div className="overflow-x-auto">
      <table aria-label="Containers" className="w-full text-left text-sm">
        <thead className="text-xs text-muted">
          <tr className={clsx(line, "max-md:py-1")}>
            {columns.map((column) => (
              <Heading key={column} {...{ column, query }} />
            ))}
          </tr>
        </thead>
        <tbody>
          {containers.map((container) => (
            <tr
              key={`${container.workspace} ${container.address}`}
              className={clsx(line, "border-t max-md:gap-y-0.5 max-md:py-2")}
            >
              {columns.map((column) => (
                <td
                  key={column}
                  className={clsx("max-md:empty:hidden md:px-2 md:py-1.5 md:first:pl-4", COLUMNS[column].style)}
                >
                  {COLUMNS[column].cell(container)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
