import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import { Maximize2, Minimize2 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { changingKinds, KIND_LOOKS } from "@/components/diff/kinds";
import { TroubleBadge } from "@/components/health/badges";
import type { Trouble } from "@/components/health/troubles";
import type { Progress } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import { countKinds, type KindCounts, worstFirst } from "@/lib/review/diff/kinds";
import { type Item, MOST_INSTANCES } from "./items";

export type Light = "chosen" | "cause" | "dimmed";

export type ItemNode = Node<
  Readonly<{
    item: Item;
    /** False where the graph shows a state. */
    isPlan: boolean;
    state?: Progress["state"];
    trouble?: Trouble;
    light?: Light;
    onToggle(id: string): void;
  }>,
  "item"
>;

function Verdict({ counts }: Readonly<{ counts: KindCounts }>): ReactNode {
  const kinds = changingKinds(counts);
  return (
    <span className="flex gap-2 font-sans text-xs leading-4 whitespace-nowrap">
      {kinds.length === 0 && <span className="text-muted">{counts.unchanged ? "unchanged" : "nothing planned"}</span>}
      {kinds.map((kind) => (
        <span key={kind} data-tone={KIND_LOOKS[kind].tone} className="font-medium text-tone">
          {KIND_LOOKS[kind].symbol}
          {kinds.length > 1 || counts.unchanged ? counts[kind] : ""}
          {kinds.length > (counts.unchanged ? 1 : 2) ? "" : ` ${kind}`}
        </span>
      ))}
    </span>
  );
}

/** What kind of thing it is, and its own name. A group around it says which module it is in. */
function namesOf({ address, shape, parent }: Item): [string, string] {
  if (shape === "instance") return ["", address.match(/\[(\d+|"(\\.|[^"])*")\]| \(deposed.*/g)?.join("") ?? address];
  const own = parent ? address.slice(parent.length + 1) : address;
  return [own.slice(0, own.lastIndexOf(".")), own.slice(own.lastIndexOf(".") + 1)];
}

export function ItemNodeView({
  data: { item, isPlan, state, trouble, light, onToggle },
}: NodeProps<ItemNode>): ReactNode {
  const { id, address, shape, open, changes } = item;
  const counts = useMemo(() => countKinds(changes), [changes]);
  const worst = worstFirst.find((kind) => kind !== "unchanged" && counts[kind]);
  const [type, name] = namesOf(item);
  const isUnwell = !!trouble?.problem && !trouble.stale && !open;
  const isPill = shape === "value" || shape === "instance";
  const size = shape !== "module" && changes.length > 1 && `×${changes.length.toLocaleString("en")}`;
  return (
    <div
      title={address}
      data-light={light}
      data-tone={isUnwell ? "red" : KIND_LOOKS[worst ?? "unchanged"].tone}
      className={clsx(
        "flex size-full cursor-pointer flex-col border px-2.5 font-mono",
        open ? "rounded-xl bg-edge/6 pt-2" : "justify-center bg-surface",
        isPill ? "rounded-full" : "rounded-lg",
        shape === "module" && !open && "shadow-[3px_3px_0_var(--color-line)]",
        shape === "data" && "border-dashed",
        light === "dimmed" ? "border-line grayscale" : worst || isUnwell ? "border-tone/70" : "border-edge/50",
        light === "dimmed" && !open && "bg-canvas! text-muted",
        worst && !open && light !== "dimmed" && "bg-linear-to-r from-tone/6 to-tone/6",
        light === "chosen" && "outline-2 outline-offset-2 outline-accent",
        light === "cause" && "outline-2 outline-offset-2 outline-amber",
      )}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
      {isPill || open ? (
        <span className={clsx("truncate text-xs", open ? "pr-5" : "text-center")}>
          {isPill && worst && <b className="text-tone">{KIND_LOOKS[worst].symbol} </b>}
          {type && <span className="text-muted">{type}.</span>}
          <span className={clsx(open && "font-semibold")}>{name}</span>
          {size && (
            <span className="text-muted">
              {" "}
              {changes.length > MOST_INSTANCES ? `${MOST_INSTANCES} of ${size.slice(1)}` : size}
            </span>
          )}
        </span>
      ) : (
        <>
          <span className={clsx("truncate text-[11px] leading-4 text-muted", open === false && "pr-4")}>{type}</span>
          <span className="flex gap-1.5 text-sm leading-5">
            <b className="truncate font-semibold">{name}</b>
            {size && <span className="text-muted">{size}</span>}
          </span>
          {isPlan && <Verdict counts={counts} />}
          {trouble && <TroubleBadge {...trouble} />}
        </>
      )}
      {state && !open && (
        <span className={clsx("absolute -right-1.5 flex rounded-full bg-surface", isPill ? "-bottom-3" : "-bottom-2")}>
          <ProgressLabel progress={{ state }} />
        </span>
      )}
      {open !== undefined && (
        <button
          type="button"
          aria-label={`${open ? "Close" : "Open"} ${address}`}
          aria-expanded={open}
          onClick={(event) => {
            event.stopPropagation();
            onToggle(id);
          }}
          className="nopan absolute top-1 right-1 grid size-6 place-items-center rounded text-muted hover:bg-subtle hover:text-ink [&_svg]:size-3.5"
        >
          {open ? <Minimize2 /> : <Maximize2 />}
        </button>
      )}
    </div>
  );
}
