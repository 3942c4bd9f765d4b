import { useCallback, useMemo, useState } from "react";
import type { BlockChange } from "@/lib/review/diff/changes";
import { worstFirst } from "@/lib/review/diff/kinds";
import { type GraphNode, withNeighbours } from "@/lib/review/graph/graph";
import { type Item, itemsOf, modulesAround } from "./items";

/** Past this many nodes, a module starts closed unless something in it is of note. */
const OPEN_UP_TO = 12;

type Items = Readonly<{
  items: readonly Item[];
  hidden: number;
  /** The group that was just opened or closed, until the selection changes. */
  touched?: string;
  setOpen(id: string, isOpen: boolean): void;
}>;

/**
 * The boxes to draw. `troubled` are the blocks that have a problem, on one line.
 * A selected node that is closed in a module, or that there was no room for, is brought out.
 */
export function useItems(
  nodes: readonly GraphNode[],
  changes: readonly BlockChange[],
  troubled: string,
  selectedId = "",
): Items {
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [touched, setTouched] = useState<string>();
  const [{ seen, focus }, setFocus] = useState({ seen: "", focus: "" });
  const setOpen = useCallback((id: string, isOpen: boolean) => {
    setChosen((earlier) => new Map(earlier).set(id, isOpen));
    setTouched(id);
  }, []);

  const drawn = useMemo(() => {
    const near = withNeighbours(nodes, new Set([focus]));
    const unwell = new Set(troubled.split(" "));
    const ofNote = new Set([...unwell, ...changes.flatMap(({ block, kind }) => (kind === "unchanged" ? [] : block))]);
    const modulesOfNote = new Set([...ofNote].flatMap((id) => modulesAround({ id })));
    return itemsOf(nodes, changes, {
      isOpen: (id, shape) =>
        chosen.get(id) ?? (shape === "module" && (nodes.length <= OPEN_UP_TO || modulesOfNote.has(id))),
      rank: ({ id }, own) =>
        id === focus ? -2 : near.has(id) || unwell.has(id) ? -1 : worstFirst.indexOf(own[0]?.kind ?? "unchanged"),
    });
  }, [nodes, changes, troubled, chosen, focus]);

  if (selectedId !== seen) {
    const isMissing = !!selectedId && !drawn.items.some(({ id }) => id === selectedId);
    setFocus({ seen: selectedId, focus: isMissing ? selectedId : focus });
    if (isMissing) for (const id of modulesAround({ id: selectedId })) setOpen(id, true);
    setTouched(undefined);
  }
  return { ...drawn, touched, setOpen };
}
