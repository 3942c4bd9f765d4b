import { type BlockSchema, type NestedBlockSchema, own } from "@/lib/engine/schema/schema";
import { withoutFlags } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { unknown } from "@/lib/values/value";
import {
  alignSets,
  concealed,
  containerMark,
  type Diff,
  diffAttribute,
  entriesMark,
  entryPair,
  isForcing,
  isSensitive,
  isSensitiveOrUnknown,
  itemPairs,
  keysOf,
  markOf,
  type Pair,
  present,
  unflagged,
} from "./diff";

// The diff of what a schema describes: a block, the blocks in it, and its nested attributes.

const byIndex: typeof alignSets = (old, next) => Array.from(old.length > next.length ? old : next, (_, at) => [at, at]);

function diffNestedObject(pair: Pair, schema: BlockSchema): Diff {
  const { before, after } = pair;
  // An object that becomes unknown shows that of each of its attributes.
  if (before?.kind === "object" && after?.kind === "unknown" && !before.sensitive && !after.sensitive) {
    const inner = diffNestedObject(
      { before, after: mapChildren(withoutFlags(before), ({ type }) => unknown(type)), forcing: [] },
      schema,
    );
    return { kind: "unknown", mark: "update", forces: isForcing(pair), before: inner };
  }
  const diff = diffBlock(pair, schema);
  return diff.kind === "block" ? { ...diff, kind: "object", isNested: true } : diff;
}

function diffNestedAttribute(pair: Pair, schema: NestedBlockSchema): Diff {
  const { nesting } = schema;
  if (nesting === "single") return diffNestedObject(pair, schema);
  if (isSensitiveOrUnknown(pair)) return concealed(pair, diffNestedAttribute, schema);
  // In a set or a map, it is the changed elements that are said to force a replacement.
  const forcesEach = nesting !== "list" && isForcing(pair);
  function element(item: Pair): Diff {
    const diff = diffNestedObject(item, schema);
    return { ...diff, forces: diff.forces || (forcesEach && diff.mark !== "same") };
  }
  const whole = (inside: readonly Diff[]): Pick<Diff, "mark" | "forces" | "isNested"> => ({
    mark: containerMark(pair, inside),
    forces: isForcing(pair) && !inside.some(({ forces }) => forcesEach && forces),
    isNested: true,
  });
  if (nesting !== "map") {
    const items = itemPairs(pair, nesting === "set" ? alignSets : byIndex).map(element);
    return { kind: nesting, items, ...whole(items) };
  }
  const entries = keysOf(pair).map((key) => [key, element(entryPair(pair, key))] as const);
  return { kind: "map", entries, ...whole(entries.map(([, diff]) => diff)) };
}

function diffNested(pair: Pair, schema: NestedBlockSchema): Diff[] {
  const { before, after } = pair;
  if (schema.nesting === "single") return before || after ? [diffBlock(pair, schema)] : [];
  const isHidden = isSensitive(before) || isSensitive(after);
  const open = { ...pair, after: after?.kind === "unknown" ? undefined : after };
  const labels = keysOf(open);
  const items =
    schema.nesting === "map"
      ? labels.map((key) => entryPair(open, key))
      : itemPairs(open, schema.nesting === "set" ? alignSets : byIndex);
  const blocks = items.map((item, at): Diff => {
    const diff = { ...diffBlock(isHidden ? unflagged(item) : item, schema), label: labels[at] };
    const forces = diff.forces || (isForcing(pair) && diff.mark !== "same");
    return isHidden ? { kind: "sensitive", mark: diff.mark, forces, isValueSame: false } : { ...diff, forces };
  });
  if (after?.kind !== "unknown") return blocks;
  return [{ kind: "unknown", mark: before ? "update" : "create", forces: isForcing(pair) }, ...blocks];
}

const writeOnly = (block: Pair, member: Pair): Diff => ({
  kind: "write-only",
  mark: markOf(block, () => false),
  forces: isForcing(member),
});

export function diffBlock(pair: Pair, schema: BlockSchema): Diff {
  if (isSensitiveOrUnknown(pair)) return concealed(pair, diffBlock, schema);
  const entries: [string, Diff][] = [];
  const blocks: [string, Diff][] = [];
  keysOf(pair).forEach((name) => {
    const { before, after, forcing } = entryPair(pair, name);
    const member = { before: present(before), after: present(after), forcing };
    const attribute = own(schema.attributes, name);
    if (attribute?.writeOnly) entries.push([name, writeOnly(pair, member)]);
    else if (!member.before && !member.after) return;
    else if (attribute?.nested) entries.push([name, diffNestedAttribute(member, attribute.nested)]);
    else if (attribute) entries.push([name, diffAttribute(member, attribute.type)]);
    else diffNested(member, schema.blocks![name]).forEach((diff) => blocks.push([name, diff]));
  });
  return { kind: "block", mark: entriesMark(pair, entries, blocks), forces: isForcing(pair), entries, blocks };
}
