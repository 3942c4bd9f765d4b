import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import type { ReactNode } from "react";
import { changingKinds, KIND_LOOKS } from "@/components/diff/kinds";
import type { Progress } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import { type GraphNode, isResource } from "@/lib/review/graph";
import { type KindCounts, worstFirst } from "@/lib/review/kinds";

/** `counts` is absent where the graph shows a state and not a plan. */
export type BlockData = Readonly<{
  node: GraphNode;
  counts?: KindCounts;
  state?: Progress["state"];
  chosen: boolean;
  dimmed: boolean;
}>;
export type BlockNode = Node<BlockData, "block">;

function Verdict({ counts }: Readonly<{ counts: KindCounts }>): ReactNode {
  const kinds = changingKinds(counts);
  if (kinds.length === 0)
    return <span className="text-muted">{counts.unchanged ? "unchanged" : "nothing planned"}</span>;
  return kinds.map((kind) => (
    <span key={kind} data-tone={KIND_LOOKS[kind].tone} className="font-medium text-tone">
      {KIND_LOOKS[kind].symbol}
      {kinds.length > 1 || counts.unchanged ? counts[kind] : ""}
      {kinds.length > 2 ? "" : ` ${kind}`}
    </span>
  ));
}

export function BlockNodeView({ data: { node, counts, state, chosen, dimmed } }: NodeProps<BlockNode>): ReactNode {
  const worst = worstFirst.find((kind) => kind !== "unchanged" && counts?.[kind]);
  const instances = Object.values(counts ?? {}).reduce((sum, count) => sum + count, 0);
  const [, modules, type, name] = node.id.match(/^((?:module\.[^.]+\.)*)(.*)\.([^.]+)$/) ?? [];
  return (
    <div
      title={node.id}
      data-tone={KIND_LOOKS[worst ?? "unchanged"].tone}
      className={clsx(
        "flex size-full cursor-pointer flex-col justify-center border bg-surface px-2.5 transition-opacity",
        isResource(node) ? "rounded-lg shadow-xs" : "rounded-full",
        worst ? "border-tone/70 bg-linear-to-r from-tone/6 to-tone/6" : "border-edge/50",
        node.kind === "data" && "border-dashed",
        chosen && "outline-2 outline-offset-2 outline-accent",
        dimmed && "opacity-35",
      )}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
      {isResource(node) ? (
        <>
          <span className="truncate font-mono text-[11px] leading-4 text-muted">{type}</span>
          <span className="flex gap-1.5 font-mono text-sm leading-5">
            <span className="truncate">
              <span className="text-muted">{modules.replaceAll("module.", "").replaceAll(".", " › ")}</span>
              <b className="font-semibold">{name}</b>
            </span>
            {instances > 1 && <span className="text-muted">×{instances}</span>}
          </span>
          {counts && (
            <span className="flex gap-2 text-xs leading-4 whitespace-nowrap">
              <Verdict counts={counts} />
            </span>
          )}
          {state && (
            <span className="absolute -right-1.5 -bottom-2 flex rounded-full bg-surface">
              <ProgressLabel progress={{ state }} />
            </span>
          )}
        </>
      ) : (
        <span className="truncate text-center font-mono text-xs">
          {worst && <b className="text-tone">{KIND_LOOKS[worst].symbol} </b>}
          <span className="text-muted">{type}.</span>
          {name}
        </span>
      )}
    </div>
  );
}
