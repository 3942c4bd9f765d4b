import type { Stage } from "@/lib/engine/types";
import type { BlockChange, ChangeView } from "@/lib/review/diff/changes";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import { type GraphNode, keepNodes } from "./graph";

/** An apply as a graph. Each change names the step that makes it, and a replacement is two. */
export type Steps = Readonly<{ nodes: readonly GraphNode[]; changes: readonly BlockChange[] }>;

const WRITES: Partial<Record<ChangeKind, ChangeKind>> = {
  create: "create",
  replace: "create",
  update: "update",
  read: "read",
};

export function applySteps(stages: readonly Stage[], planned: readonly ChangeView[]): Steps {
  const byKey = new Map(planned.map((change) => [change.key, change]));
  const writes = planned.flatMap(({ key, block, kind, name, image }): BlockChange[] => {
    const ran = kind === "update" ? image : image && { after: image.after };
    return WRITES[kind] ? [{ key, block, kind: WRITES[kind], name, image: ran }] : [];
  });
  const deletes = stages.flatMap(({ name: block, deletes = [] }) =>
    deletes.map((key): BlockChange => {
      const { kind, name, formerName, image } = byKey.get(key) ?? {};
      const names = { name: formerName ?? name, image: image && { before: image.before } };
      return { key, block, kind: kind === "forget" ? "forget" : "destroy", ...names };
    }),
  );
  const changes = [...writes, ...deletes];
  const blocks = new Map(changes.map(({ key, block: step }) => [step, byKey.get(key)?.block]));
  const nodes = stages.map(({ name, after }): GraphNode => ({
    id: name,
    kind: "resource",
    needs: after,
    stepOf: blocks.get(name),
  }));
  return { nodes: keepNodes(nodes, ({ id }) => blocks.has(id)), changes };
}
