import { diffArrays } from "diff/lib/diff/array.js";
import { field, isIdentifier, type Redacted, show, type Shown, textOf } from "@/lib/secrets/redacted";
import type { Path } from "@/lib/values/value";

export type DiffRow = Readonly<{
  /** As the author would write it, such as `labels["env"]` or `ports["80/tcp"].external`. */
  path: string;
  change: "add" | "remove" | "change" | "same";
  before?: Shown;
  after?: Shown;
  forcesReplacement?: boolean;
  /** Unchanged, a default, or the provider's to fill in. */
  folded?: boolean;
  /** Set on a row that stands for the rest of a large attribute's: where a page gets them, and how many they are. */
  more?: Readonly<{ url: string; count: number }>;
}>;

type Child = Readonly<{ step: string | number; label: string; value: Redacted }>;
type Leaf = Readonly<{ path: string; steps: Path; before?: Redacted; after?: Redacted }>;

/** The argument that tells one block of a set from the others. */
const KEY_FIELDS = ["label", "file", "container_path", "target", "host", "name", "subnet"];

const keyed = (key: string, value: Redacted): Child => ({ step: key, label: `[${JSON.stringify(key)}]`, value });

function envEntry(entry: Redacted): Child | undefined {
  if (entry.kind === "secret") return entry.name ? keyed(entry.name, entry) : undefined;
  const [, name, text] = textOf(entry)?.match(/^([^=]+)=(.*)$/s) ?? [];
  return name ? keyed(name, { kind: "string", text }) : undefined;
}

function port(element: Redacted, index: number): Child | undefined {
  const [number, protocol, ip] = ["internal", "protocol", "ip"].map((name) => textOf(field(element, name)));
  const address = ip && ip !== "0.0.0.0" ? ` on ${ip}` : "";
  return number ? { ...keyed(`${number}/${protocol ?? "tcp"}${address}`, element), step: index } : undefined;
}

function setElement(element: Redacted): Child | undefined {
  const name = KEY_FIELDS.find((name) => textOf(field(element, name)));
  if (!name || !("entries" in element)) return undefined;
  const rest = element.entries.filter(([key, value]) => key !== name && !isEmpty(value));
  const key = textOf(field(element, name)) ?? "";
  return keyed(
    key,
    name === "label" && rest.every(([key]) => key === "value")
      ? (field(element, "value") ?? element)
      : rest.length > 0
        ? { ...element, entries: element.entries.filter(([key]) => key !== name) }
        : element,
  );
}

/** What a value is compared by; undefined for one that is compared, and shown, whole. */
function childrenOf(value: Redacted, attribute: string | number | undefined): Child[] | undefined {
  if ("entries" in value) {
    if (value.entries.length === 0) return undefined;
    return value.entries.map(([name, entry]) =>
      value.kind === "object" && isIdentifier(name)
        ? { step: name, label: `.${name}`, value: entry }
        : keyed(name, entry),
    );
  }
  if (!("items" in value) || value.items.length === 0) return undefined;
  if (attribute !== "env" && !value.items.some((item) => "entries" in item)) return undefined;

  const taken = new Set<string>();
  return value.items.map((item, index) => {
    const byKey = attribute === "env" ? envEntry : attribute === "ports" ? port : value.kind === "set" && setElement;
    const child = byKey && byKey(item, index);
    if (!child || taken.has(child.label)) return { step: index, label: `[${index}]`, value: item };
    taken.add(child.label);
    return child;
  });
}

function isEmpty(value: Redacted | undefined): boolean {
  if (!value || value.kind === "null") return true;
  return ("items" in value && value.items.length === 0) || ("entries" in value && value.entries.length === 0);
}

/** Providers write an unset argument now as null, now as its type's zero. */
const isUnset = (value: Redacted | undefined): boolean =>
  isEmpty(value) || ["", "0", "false"].includes(textOf(value) ?? "set");

/** Past this many blocks that come or go, they are compared by position. */
const MOST_EDITS = 200;

/** Gives each old block with no key the label of its new self, so that one more rule does not seem to change them all. */
function aligned(olds: readonly Child[], news: readonly Child[]): readonly Child[] {
  const isPositional = (side: readonly Child[]): boolean => side.every(({ label }, index) => label === `[${index}]`);
  if (olds.length + news.length < 3 || !isPositional(olds) || !isPositional(news)) return olds;
  const [oldTexts, newTexts] = [olds, news].map((side) => side.map(({ value }) => JSON.stringify(value, withoutUnset)));
  const labels: (string | undefined)[] = [];
  let [next, unpaired] = [0, 0];
  for (const { added, removed, count } of diffArrays(oldTexts, newTexts, { maxEditLength: MOST_EDITS }) ?? []) {
    // What comes in the place of what went is taken for the same block, edited.
    const [first, pairs] = added
      ? [labels.length - unpaired, Math.min(count, unpaired)]
      : [labels.length, removed ? 0 : count];
    if (!added) labels.length += count;
    for (let at = 0; at < pairs; at++) labels[first + at] = news[next + at].label;
    if (!removed) next += count;
    unpaired = removed ? count : 0;
  }
  if (labels.length === 0) return olds;
  return olds.map((old, index) => ({
    ...old,
    label: labels[index] ?? (index < news.length ? `[was ${index}]` : old.label),
  }));
}

const withoutUnset = (key: string, part: unknown): unknown =>
  key === "entries" ? (part as [string, Redacted][]).filter(([, value]) => !isUnset(value)) : part;

/** An unknown `env` entry has no name yet. Where as many old ones seem to go, it is their values that are unknown. */
function withUnknownsNamed(olds: readonly Child[], news: readonly Child[]): readonly Child[] {
  const labels = new Set(news.map(({ label }) => label));
  const gone = olds.filter(({ label }) => !labels.has(label));
  const unknowns = news.filter(({ value }) => value.kind === "unknown");
  if (gone.length !== unknowns.length) return news;
  const names = new Map(unknowns.map((child, index) => [child, gone[index].label]));
  return news.map((child) => ({ ...child, label: names.get(child) ?? child.label }));
}

function* leaves(leaf: Leaf): Generator<Leaf> {
  // In a plan made elsewhere, what looks like a map on one side may prove an object on the other.
  const isObject = leaf.before?.kind === "object" || leaf.after?.kind === "object";
  const [before, after] = [leaf.before, leaf.after].map((side) =>
    !side || isEmpty(side)
      ? []
      : childrenOf(isObject && side.kind === "map" ? { ...side, kind: "object" } : side, leaf.steps.at(-1)),
  );
  if (!before || !after || before.length + after.length === 0) return yield leaf;

  const [olds, news] = [
    aligned(before, after),
    leaf.steps.at(-1) === "env" ? withUnknownsNamed(before, after) : after,
  ].map((side) => new Map(side.map((child) => [child.label, child])));
  for (const [label, { step }] of new Map([...news, ...olds])) {
    yield* leaves({
      path: leaf.path + label,
      steps: [...leaf.steps, step],
      before: olds.get(label)?.value,
      after: news.get(label)?.value,
    });
  }
}

function changeOf({ before, after }: Leaf): DiffRow["change"] {
  if (!before) return "add";
  if (!after) return "remove";
  return after.kind !== "unknown" && JSON.stringify(before) === JSON.stringify(after) ? "same" : "change";
}

const overlap = (one: Path, other: Path): boolean =>
  one.every((step, index) => index >= other.length || other[index] === step);

export type DiffOptions = Readonly<{
  /** What the rows' paths start with. */
  name?: string;
  replacePaths?: readonly Path[];
  /** The attributes to show even if they only become known, and which fold the others away. */
  featured?: readonly string[];
}>;

/** One row for each value inside either side. Rows hold no hash of a secret, so they are safe to send to a page. */
export function diffRows(
  before: Redacted,
  after: Redacted,
  { name = "", replacePaths = [], featured }: DiffOptions = {},
): DiffRow[] {
  const rows: DiffRow[] = [];
  for (const found of leaves({ path: name, steps: [], before, after })) {
    if (isEmpty(found.before) && isEmpty(found.after) && found.steps.length > 0) continue;
    const [old, next] = [found.before, found.after].map((side) => (side?.kind === "null" ? undefined : side));
    if (!old && !next) continue;
    const change = changeOf({ ...found, before: old, after: next });

    const isFeatured = !featured || featured.includes(String(found.steps[0]));
    const bothExist = before.kind !== "null" && after.kind !== "null";
    // Inside a block that the author wrote, an unset argument is still only a default.
    const mayBeDefault = isFeatured ? /\]\.\w+$/.test(found.path) : !found.path.endsWith("]");
    const isNoise = featured && mayBeDefault && (isEmpty(old) ? isUnset(next) : isEmpty(next) && isUnset(old));
    const isNews = change !== "same" && !isNoise;
    const forcesReplacement = isNews && replacePaths.some((path) => overlap(path, found.steps));
    const matters = forcesReplacement || (isNews && (isFeatured || (bothExist && next?.kind !== "unknown")));
    rows.push({
      path: found.path.replace(/^\./, ""),
      change,
      before: old && show(old),
      after: next && show(next),
      forcesReplacement: forcesReplacement || undefined,
      folded: !matters || undefined,
    });
  }
  return rows;
}

/** A single value in the same rows as a diff. */
export const listValue = (value: Redacted, name?: string): DiffRow[] =>
  diffRows(value, value, { name }).map(({ path, after }) => ({ path, change: "same", after }));
