"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { LazyGraph } from "@/components/graph/lazy-graph";
import type { Trouble } from "@/components/health/troubles";
import type { VersionContents } from "@/lib/server/history/resources";
import { resourcesHref } from "./links";

type Props = VersionContents & Readonly<{ workspace: string; serial?: number; troubles: readonly Trouble[] }>;

/** A resource's node leads to its page. Give it a `key` for each version. */
export function StateGraph({ workspace, serial, addresses, graph, named, troubles }: Props): ReactNode {
  const router = useRouter();
  const [selected, setSelected] = useState("");
  const blockOf = new Map(addresses.map(({ key, block }) => [key, block]));
  // The last entry for a block stands, and troubles come worst first.
  const troubleOf = new Map(troubles.toReversed().map((trouble) => [blockOf.get(trouble.address) ?? "", trouble]));
  function select(id: string): void {
    const address =
      id && (troubleOf.get(id)?.address ?? addresses.find(({ key, block }) => block === id || key === id)?.key);
    if (address) router.push(resourcesHref(workspace, { address, serial }));
    else setSelected(id);
  }
  return (
    <div className="card h-[28rem] lg:h-[34rem] overflow-hidden">
      <LazyGraph nodes={graph} changes={named} troubles={troubleOf} selected={selected} onSelect={select} />
    </div>
  );
}
