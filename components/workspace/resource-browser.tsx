"use client";
import clsx from "clsx";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useMemo, useState } from "react";
import { LazyGraph } from "@/components/graph/lazy-graph";
import { Badge } from "@/components/ui/badge";
import { controlStyle } from "@/components/ui/fields";
import type { GraphNode } from "@/lib/review/graph";
import type { ResourceListing } from "@/lib/server/history/versions";

type Props = Readonly<{
  resources: readonly ResourceListing[];
  selected?: string;
  /** Kept in links, when an old version is shown. */ serial?: number;
}>;

const hrefOf = (address: string | undefined, serial: number | undefined): string =>
  `?${new URLSearchParams({ ...(serial && { serial: String(serial) }), ...(address && { address }) })}`;

export function AddressList({ resources, selected, serial }: Props): ReactNode {
  const [filter, setFilter] = useState("");
  const shown = resources.filter(({ key }) => key.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <nav aria-label="Addresses" className="card overflow-hidden">
      <div className="border-b p-2">
        <input
          type="search"
          aria-label="Filter by address"
          placeholder="Filter by address"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          className={controlStyle}
        />
      </div>
      <ul className="max-h-[70dvh] overflow-y-auto p-1.5">
        {shown.map(({ key, tainted }) => (
          <li key={key}>
            <Link
              href={hrefOf(key, serial)}
              prefetch={false}
              scroll={false}
              aria-current={key === selected ? "true" : undefined}
              className={clsx(
                "block rounded px-2 py-1.5 font-mono text-xs wrap-anywhere hover:bg-subtle",
                key === selected && "bg-subtle font-semibold",
              )}
            >
              {key} {tainted && <Badge tone="amber">tainted</Badge>}
            </Link>
          </li>
        ))}
        {shown.length === 0 && <li className="p-2 text-sm text-muted">No address has that in it.</li>}
      </ul>
    </nav>
  );
}

export function StateGraph({ resources: loaded, selected, serial }: Props): ReactNode {
  const router = useRouter();
  // A version never changes, so picking another address need not lay the graph out again.
  const [resources] = useState(loaded);
  const nodes = useMemo(() => {
    const blocks = resources.map(({ block, mode, needs }): [string, GraphNode] => [
      block,
      { id: block, kind: mode === "data" ? "data" : "resource", needs },
    ]);
    return withoutShortcuts([...new Map(blocks).values()]);
  }, [resources]);
  return (
    <div className="card h-80 overflow-hidden">
      <LazyGraph
        nodes={nodes}
        selected={resources.find(({ key }) => key === selected)?.block ?? ""}
        onSelect={(id) =>
          router.push(hrefOf(resources.find(({ block }) => block === id)?.key, serial), { scroll: false })
        }
      />
    </div>
  );
}

/** State lists all that a resource needs, however indirectly, which would draw as a tangle. */
function withoutShortcuts(nodes: readonly GraphNode[]): GraphNode[] {
  const needsOf = new Map(nodes.map(({ id, needs }) => [id, needs]));
  return nodes.map((node) => {
    const indirect = new Set(node.needs.flatMap((id) => needsOf.get(id) ?? []));
    return { ...node, needs: node.needs.filter((id) => !indirect.has(id)) };
  });
}
