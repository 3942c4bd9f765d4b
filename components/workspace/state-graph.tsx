"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { LazyGraph } from "@/components/graph/lazy-graph";
import type { VersionContents } from "@/lib/server/history/resources";
import { resourcesHref } from "./links";

type Props = VersionContents & Readonly<{ workspace: string; serial?: number }>;

/** A resource's node leads to its page. Give it a `key` for each version. */
export function StateGraph({ workspace, serial, addresses, graph }: Props): ReactNode {
  const router = useRouter();
  const [selected, setSelected] = useState("");
  function select(id: string): void {
    const address = id && addresses.find(({ block }) => block === id)?.key;
    if (address) router.push(resourcesHref(workspace, { address, serial }));
    else setSelected(id);
  }
  return (
    <div className="card h-[28rem] overflow-hidden">
      <LazyGraph nodes={graph} selected={selected} onSelect={select} />
    </div>
  );
}
