import { useMemo, useState } from "react";
import { useToggles } from "@/components/hooks/use-toggles";
import type { BlockChange } from "@/lib/review/diff/changes";
import { worstFirst } from "@/lib/review/diff/kinds";
import { type GraphNode, withNeighbours } from "@/lib/review/graph/graph";
import { type Item, itemsOf, modulesAround } from "./items";

/** Past this many nodes, modules start closed. */
const OPEN_UP_TO = 30;

type Items = Readonly<{ items: readonly Item[]; hidden: number; toggle(id: string): void }>;

/** The boxes to draw. A selected node that is closed in a module, or that there was no room for, is brought out. */
export function useItems(
  nodes: readonly GraphNode[],
  changes: readonly BlockChange[] | undefined,
  selectedId = "",
): Items {
  const [toggled, toggle] = useToggles<string>();
  const [{ seen, focus }, setFocus] = useState({ seen: "", focus: "" });
  const startOpen = nodes.length <= OPEN_UP_TO;

  const drawn = useMemo(() => {
    const near = withNeighbours(nodes, new Set([focus]));
    return itemsOf(nodes, changes ?? [], {
      isOpen: (id, shape) => toggled.has(id) !== (shape === "module" && startOpen),
      rank: ({ id }, own) => (id === focus ? -2 : near.has(id) ? -1 : worstFirst.indexOf(own[0]?.kind ?? "unchanged")),
    });
  }, [nodes, changes, toggled, focus, startOpen]);

  if (selectedId !== seen) {
    const isMissing = !!selectedId && !drawn.items.some(({ id }) => id === selectedId);
    setFocus({ seen: selectedId, focus: isMissing ? selectedId : focus });
    if (isMissing) for (const id of modulesAround({ id: selectedId })) if (toggled.has(id) === startOpen) toggle(id);
  }
  return { ...drawn, toggle };
}
