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
import { CutName } from "./cut-name";
import { imageOf, type Item, MOST_INSTANCES } from "./items";
import { commonName } from "./labels";

export type Light = "chosen" | "cause" | "dimmed";

export type ItemNode = Node<
  Readonly<{
    item: Item;
    /** False where the graph shows a state. */
    isPlan: boolean;
    state?: Progress["state"];
    trouble?: Trouble;
    light?: Light;
    setOpen(id: string, isOpen: boolean): void;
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

/** The most letters of an image's versions that push its repository aside. */
const VERSIONS_KEPT = 18;

/** Its address, less the module that a group around it names, and its object's own name. */
function namesOf({ address, shape, parent, changes }: Item): Readonly<{ local: string; name: string }> {
  const local = parent && shape !== "instance" ? address.slice(parent.length + 1) : address;
  const names = shape === "module" ? [] : changes.flatMap(({ name }) => name ?? []);
  if (names.length > 0) return { local, name: commonName(names) };
  if (shape === "instance")
    return { local, name: address.match(/\[(\d+|"(\\.|[^"])*")\]| \(deposed.*/g)?.join("") ?? address };
  const label = local.slice(local.lastIndexOf(".") + 1);
  // A module's one resource of a type is by custom called "this", which tells nothing.
  const call = label === "this" && address.match(/^(?:module\.([^.]+)\.)+/)?.[1];
  return call ? { local, name: call } : { local: local.slice(0, -label.length - 1), name: label };
}

export function ItemNodeView({
  data: { item, isPlan, state, trouble, light, setOpen },
}: NodeProps<ItemNode>): ReactNode {
  const { id, address, shape, open, changes } = item;
  const counts = useMemo(() => countKinds(changes), [changes]);
  const worst = worstFirst.find((kind) => kind !== "unchanged" && counts[kind]);
  const { local, name } = useMemo(() => namesOf(item), [item]);
  const image = imageOf(item);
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
        <span
          className={clsx("flex gap-1.5 text-xs whitespace-nowrap", open ? "pr-5 font-semibold" : "justify-center")}
        >
          {isPill && worst && <b className="text-tone">{KIND_LOOKS[worst].symbol}</b>}
          <CutName name={shape === "instance" ? name : address.slice(item.parent ? item.parent.length + 1 : 0)} />
          {size && (
            <span className="font-normal text-muted">
              {changes.length > MOST_INSTANCES ? `${MOST_INSTANCES} of ${size.slice(1)}` : size}
            </span>
          )}
        </span>
      ) : (
        <>
          <span className={clsx("flex gap-1.5 text-sm leading-5", open === false && "pr-4")}>
            <CutName name={name} className="font-semibold" />
            {size && <span className="text-muted">{size}</span>}
          </span>
          <CutName name={local} className="text-[11px] leading-4 text-muted" />
          {image && (
            <CutName
              name={image.join("")}
              end={Math.min(image[1].length || 1, VERSIONS_KEPT)}
              className="text-[11px] leading-4"
            />
          )}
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
            setOpen(id, !open);
          }}
          className="nopan absolute top-1 right-1 grid size-6 place-items-center rounded text-muted hover:bg-subtle hover:text-ink [&_svg]:size-3.5"
        >
          {open ? <Minimize2 /> : <Maximize2 />}
        </button>
      )}
    </div>
  );
}
