import { groupBy } from "@/lib/collections/maps";
import { blockAddress, formatAddress } from "@/lib/config/addresses/address";
import type { InstanceKey } from "@/lib/config/addresses/pattern";
import { expressionOf } from "@/lib/config/blocks/body";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { alters } from "@/lib/engine/plan/progress";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { Body, Expression } from "@/lib/hcl/ast";
import { operands, traversals } from "@/lib/language/traversals";
import { creates, deletes, type Detector, listed, writes, writtenLeaves } from "@/lib/review/findings/detector";
import { factsOf, fitsAt, OldObjects } from "@/lib/review/findings/likeness";
import { nameArguments } from "@/lib/review/findings/naming";
import { recordKey } from "@/lib/state/state";

/** Many clouds rename an object in place, which hands one user's rights, say, to the next. */
const isRenamed = ({ action, address, before, after, configured }: ResourceChange): boolean =>
  action === "update" &&
  nameArguments(address.type).some((name) => configured.includes(name) && !fitsAt(name, after, before));
const comes = (change: ResourceChange): boolean => creates(change) || isRenamed(change);
const goes = (change: ResourceChange): boolean => deletes(change) || isRenamed(change);

/** The same for instances whose addresses differ only in positions. */
function rowOf({ address }: ResourceChange): string {
  const level = (key: InstanceKey): InstanceKey => (typeof key === "number" ? 0 : key);
  return formatAddress({
    ...address,
    key: level(address.key),
    module: address.module.map(({ name, key }) => ({ name, key: level(key) })),
  });
}

/** The instances that are made anew, or renamed, only to become what another one was. */
function shifted(row: readonly ResourceChange[]): ResourceChange[] {
  if (row.length < 2 || !row.some((change) => comes(change) && goes(change))) return [];
  // What follows from the position itself, such as a port of 8000 + count.index, stays as it is and does not count.
  const differing = row
    .filter(({ action }) => alters(action))
    .flatMap(({ before, after, configured }) => configured.filter((name) => !fitsAt(name, after, before)));
  const names = [...new Set(differing)];
  const leaving = new OldObjects(row.filter(goes));
  return row
    .filter(comes)
    .filter((change) =>
      leaving
        .like(factsOf(writtenLeaves(change, names)))
        .some((old) => old !== change && names.every((name) => fitsAt(name, change.after, old.before))),
    );
}

function picksByCount(node: Expression): boolean {
  if (node.kind === "for") return [node.collection, node.value].some(picksByCount);
  const key =
    node.kind === "index"
      ? node.key
      : node.kind === "call" && /(element|slice|lookup)$/.test(node.name)
        ? node.args[1]
        : undefined;
  return (
    (key !== undefined && traversals(key).some(({ root }) => root === "count")) || operands(node).some(picksByCount)
  );
}

const hasPick = ({ attributes, blocks }: Body): boolean =>
  [...attributes.values()].some((attribute) => picksByCount(expressionOf(attribute))) ||
  blocks.some(({ body }) => hasPick(body));

/** Arithmetic on `count.index` can look like a shift, with no list behind it. */
function readsList({ graph }: LazyEvaluator, block: string): boolean {
  const node = graph.get(block);
  if (node?.kind !== "resource") return false;
  for (let { caller } = node.module; caller; { caller } = caller.module) if (hasPick(caller.call.inputs)) return true;
  return hasPick(node.resource.body);
}

export const indexShift: Detector = {
  code: "index-shift",
  severity: "warning",
  inspect({ changes, source }) {
    const active = changes.filter((change) => !change.deposed && (writes(change) || deletes(change)));
    const moved = [...groupBy(active, rowOf).values()].flatMap(shifted);
    return [...groupBy(moved, ({ address }) => blockAddress(address))]
      .filter(([block]) => !source || readsList(source, block))
      .map(([block, instances]) => ({
        about: block,
        message: `Positions in the list behind its count have moved. For that reason alone, ${listed(instances.map(recordKey))} will be ${instances.some(creates) ? "made anew as" : "changed into"} what another instance already is.`,
        fix: "Use for_each, so that each instance has a key of its own. That plan's review will offer the moved blocks.",
      }));
  },
};
