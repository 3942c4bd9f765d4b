import { withoutImplied } from "@/lib/collections/graphs";
import { type GraphNode, isResource, keepNodes } from "@/lib/review/graph/graph";
import { nameableRecords, namer } from "@/lib/review/names";
import type { ResourceView } from "@/lib/review/resources";
import { field, hashesIn, type Redacted, textOf } from "@/lib/secrets/redacted";
import type { BlockChange, ChangeView } from "./changes";
import type { ChangeKind } from "./kinds";
import { type DiffRow, diffRows } from "./rows";

const NOTHING: Redacted = { kind: "null" };

/** Enough to recognise what came or went. State does not say which attributes its author wrote. */
const TELLING = ["name", "id", "input", "image", "command", "env", "ports", "volumes"];

/** What any new object has of its own, and which tells nothing of why it was made. */
const INCIDENTAL = /^(id$|network_data\[)/;

function withIncidentalsFolded(rows: readonly DiffRow[], id = ""): readonly DiffRow[] {
  // Docker names a container's host after its id.
  const isIncidental = ({ path, after }: DiffRow): boolean =>
    INCIDENTAL.test(path) || (path === "hostname" && after?.text === id.slice(0, 12));
  return rows.some((row) => !row.folded && !isIncidental(row))
    ? rows.map((row) => (isIncidental(row) ? { ...row, folded: true } : row))
    : rows;
}

const isSame = (one: Redacted | undefined, other: Redacted | undefined): boolean =>
  one === other || JSON.stringify(one) === JSON.stringify(other);

function kindOf(before: ResourceView | undefined, after: ResourceView | undefined): ChangeKind {
  if (!before || !after) return after ? "create" : "destroy";
  if (isSame(before.attributes, after.attributes)) return before.key === after.key ? "unchanged" : "move";
  const isNewObject =
    after.mode === "managed" && !isSame(field(before.attributes, "id"), field(after.attributes, "id"));
  return isNewObject ? "replace" : "update";
}

/** What became of a record between two states, as a plan would show it. One side may be absent. */
export function compareResources(before: ResourceView | undefined, after: ResourceView | undefined): ChangeView {
  const { key, block } = (after ?? before)!;
  const kind = kindOf(before, after);
  if (kind === "unchanged") return { key, block, kind, notes: [], rows: [] };
  const [old, next] = [before?.attributes ?? NOTHING, after?.attributes ?? NOTHING];
  const rows = diffRows(old, next, { featured: before && after ? [] : TELLING });
  return {
    key,
    block,
    kind,
    notes: before && before.key !== key ? [`Moved from ${before.key}.`] : [],
    rows: withIncidentalsFolded(rows, textOf(field(next, "id"))),
    secrets: hashesIn(next),
  };
}

/** One state's records, with their names, as a plan that changes nothing would have them. */
export function unchangedRecords(resources: readonly ResourceView[]): BlockChange[] {
  const named = resources.map((after) => nameableRecords({ after }));
  const { namesOf } = namer(named);
  return named.map((one) => ({ key: one.key, block: one.block, kind: "unchanged", ...namesOf(one) }));
}

type Outputs = Iterable<readonly [string, Redacted]>;

export function compareOutputs(earlier: Outputs, later: Outputs): ChangeView[] {
  const [olds, news] = [new Map(earlier), new Map(later)];
  return Array.from(new Set([...news.keys(), ...olds.keys()]), (name) => {
    const [before, after] = [olds.get(name), news.get(name)];
    const kind = !before ? "create" : !after ? "destroy" : isSame(before, after) ? "unchanged" : "update";
    const rows = diffRows(before ?? NOTHING, after ?? NOTHING, { name });
    return { key: `output.${name}`, block: `output.${name}`, kind, notes: [], rows };
  });
}

/** The `declared` graph, with a resource node for each of these records' blocks and no other. */
export function graphOfRecords(declared: readonly GraphNode[], resources: readonly ResourceView[]): GraphNode[] {
  const recorded = new Map(resources.map((resource) => [resource.block, resource]));
  const nodes = new Map(declared.map((node) => [node.id, node]));
  for (const { block: id, mode, needs } of recorded.values()) {
    if (nodes.has(id)) continue;
    nodes.set(id, {
      id,
      kind: mode === "data" ? "data" : "resource",
      needs: withoutImplied(needs, (needed) => recorded.get(needed)?.needs ?? []),
    });
  }
  return keepNodes([...nodes.values()], (node) => !isResource(node) || recorded.has(node.id));
}
