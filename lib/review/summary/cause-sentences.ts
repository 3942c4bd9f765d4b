// One sentence for each cause of a plan, in services and versions.
import { groupBy } from "@/lib/collections/maps";
import type { Reason } from "@/lib/engine/plan/changes";
import type { Causes } from "@/lib/review/causes/cause";
import { type Root, rootOf } from "@/lib/review/causes/roots";
import type { ChangeView } from "@/lib/review/diff/changes";
import { type ChangeKind, worstFirst } from "@/lib/review/diff/kinds";
import type { DiffRow } from "@/lib/review/diff/rows";
import { isWorkload, typeOfBlock } from "@/lib/review/names";
import type { Review } from "@/lib/review/review";
import type { Shown } from "@/lib/secrets/redacted";
import { objectsPhrase } from "./objects";
import { allOf, capitalised, counted, type Phrase, quoted, say } from "./phrase";

const MOST_SENTENCES = 5;
const MOST_VERSIONS = 3;
const LONGEST_VALUE = 40;

const VERBS: Partial<Record<ChangeKind, string>> = {
  destroy: "destroys",
  replace: "replaces",
  update: "updates",
  create: "creates",
  forget: "stops managing",
  import: "takes over",
  move: "gives a new address to",
};

const GONE: Partial<Record<Reason, string>> = {
  delete_because_no_resource_config: "its block was removed",
  delete_because_no_module: "its module was removed",
  delete_because_count_index: "count is lower",
  delete_because_each_key: "its key has left for_each",
  delete_because_enabled_false: "it is no longer enabled",
  delete_because_wrong_repetition: "its block has changed how it uses count or for_each",
};

/** What one cause does to one resource. `kind` is less than the change's own if another cause forces the replacement. */
type Effect = Readonly<{
  change: ChangeView;
  kind: ChangeKind;
  attribute?: string;
  root?: Root;
  /** Why, where there is no cause. */ why?: string;
}>;

const rowsOf = ({ rows }: ChangeView, attribute: string): DiffRow[] =>
  rows.filter(({ folded, path }) => !folded && path.split(/[.[]/, 1)[0] === attribute);

/** `standing` are the blocks that have an instance already. */
function whyUncaused({ key, block, kind, reason }: ChangeView, standing: ReadonlySet<string>): string | undefined {
  if (kind !== "create") return reason && GONE[reason];
  if (standing.has(block))
    return /\[\d+\]/.test(key) && !key.includes('["') ? "count is higher" : "for_each has more keys";
}

function effectsOn(change: ChangeView, causes: Causes, standing: ReadonlySet<string>): Effect[] {
  const { key, kind } = change;
  const all = (causes[key] ?? []).map((cause) => ({
    attribute: cause.attribute,
    root: rootOf(causes, { cause, key }),
  }));
  // The causes of something new only tell why a value is not yet known.
  const told = kind === "create" ? all.filter(({ attribute }) => attribute === "") : all;
  if (told.length === 0) return [{ change, kind, why: whyUncaused(change, standing) }];
  const isForcedByRow = change.rows.some(({ forcesReplacement }) => forcesReplacement);
  return told.map(({ attribute, root }) => {
    const rows = rowsOf(change, attribute);
    const ridesAlong = isForcedByRow && rows.length > 0 && !rows.some(({ forcesReplacement }) => forcesReplacement);
    return { change, kind: ridesAlong ? "update" : kind, attribute, root };
  });
}

const reasonOf = ({ change, root, why }: Effect): string => root?.cause.sentence ?? why ?? change.kind;

/** Edits to several lines of the same arguments are one cause. */
function byCause(effects: readonly Effect[]): Effect[][] {
  const edited = (all: readonly Effect[]): unknown =>
    all[0].root?.cause.kind === "edit"
      ? JSON.stringify(all.map(({ change, root }) => [change.key, root!.key, root!.cause.attribute]))
      : all;
  return Array.from(groupBy([...groupBy(effects, reasonOf).values()], edited).values(), (alike) => alike.flat());
}

/** "acme/shop 1.0.0 → 1.1.0", or both names whole if more than the tag differs. */
function versionText(before: string, after: string): string {
  const [[, name, from] = [], [, sameName, to] = []] = [before, after].map(
    (image) => image.match(/^([^@]+):([^/:@]+)$/) ?? undefined,
  );
  return name && name === sameName && name !== "sha256" ? `${name} ${from} → ${to}` : `${before} → ${after}`;
}

const versionsIn = (effects: readonly Effect[]): string[] => [
  ...new Set(
    effects.flatMap(({ change: { image }, attribute }) =>
      /^(image|task_spec)$/.test(attribute ?? "") && image?.before && image.after && image.before !== image.after
        ? versionText(image.before, image.after)
        : [],
    ),
  ),
];

const shortText = (value?: Shown): string | undefined =>
  value && (value.kind === "string" || value.kind === "literal") && value.text.length <= LONGEST_VALUE
    ? value.kind === "string"
      ? JSON.stringify(value.text)
      : value.text
    : undefined;

/** The one value that an edit changes, or else the argument. */
function editPhrase(change: ChangeView | undefined, attribute: string): Phrase {
  const [row, ...more] = change ? rowsOf(change, attribute) : [];
  if (!row || more.length > 0) return attribute ? say`a change to ${quoted(attribute)}` : ["an edit"];
  const [before, after] = [row.before, row.after].map(shortText);
  if (before && after) return say`changing ${quoted(`${row.path} ${before} → ${after}`)}`;
  const verb = row.change === "add" ? "adding" : row.change === "remove" ? "removing" : "a change to";
  return say`${verb} ${quoted(row.path)}`;
}

function actionsPhrase(effects: readonly Effect[]): Phrase {
  const worst = new Map<string, Effect>();
  for (const effect of effects) if (!worst.has(effect.change.key)) worst.set(effect.change.key, effect);
  const all = [...worst.values()];
  // Beside the containers that run them, images are plumbing.
  const hasWorkloads = all.some(({ change }) => isWorkload(change));
  const told = hasWorkloads ? all.filter(({ change }) => typeOfBlock(change.block) !== "docker_image") : all;
  const actions = Array.from(
    groupBy(told, ({ kind }) => kind),
    ([kind, alike]) => say`${VERBS[kind]!} ${objectsPhrase(alike.map(({ change }) => change))}`,
  );
  return actions.flatMap((action, index) => (index === 0 ? action : [", and ", ...action]));
}

function sentenceOf(effects: readonly Effect[], byKey: ReadonlyMap<string, ChangeView>): Phrase {
  // An edit is told by the argument that is nearest to it, and not by one that the value is passed on to.
  const distance = ({ root }: Effect): number => root?.cause.path.length ?? 0;
  const { root, why } = effects.reduce((nearest, one) => (distance(one) < distance(nearest) ? one : nearest));
  const actions = actionsPhrase(effects);
  if (!root) return why ? say`${actions}, because ${why}.` : say`${actions}.`;
  const { kind, origin, sentence, attribute } = root.cause;
  const versions = versionsIn(effects);
  if (versions.length > 0 && versions.length <= MOST_VERSIONS && ["variable", "edit", "file"].includes(kind))
    return say`${allOf(versions.map((text) => quoted(text)))}, set by ${quoted(origin)}, ${actions}.`;
  if (kind === "edit") {
    const edited = byKey.get(root.key);
    const isAlone = effects.every(({ change }) => change === edited);
    const whose = edited && !isAlone ? say` of ${objectsPhrase([edited])}` : "";
    return say`${editPhrase(edited, attribute)}${whose} in ${quoted(origin)} ${actions}.`;
  }
  if (kind === "file") return say`a change to ${quoted(origin)} ${actions}.`;
  const moves = versions.length === 1 ? say` (${quoted(versions[0])})` : "";
  return say`${actions}${moves}, because ${quoted(sentence)}.`;
}

/** Worst first. */
export function causeSentences({ changes, outputs, causes }: Review): Phrase[] {
  const standing = new Set(
    changes.flatMap(({ block, kind }) => (kind === "create" || kind === "destroy" ? [] : block)),
  );
  const effects = changes.filter(({ kind }) => kind in VERBS).flatMap((change) => effectsOn(change, causes, standing));
  effects.sort((one, other) => worstFirst.indexOf(one.kind) - worstFirst.indexOf(other.kind));
  const groups = byCause(effects);
  if (groups.length === 0) {
    const changed = outputs.filter(({ kind }) => kind !== "unchanged").length;
    return changed > 0 ? [[`Changes ${counted(changed, "output")}, and no resource.`]] : [];
  }
  const byKey = new Map(changes.map((change) => [change.key, change]));
  const told = groups.length > MOST_SENTENCES ? MOST_SENTENCES - 1 : groups.length;
  const rest = groups.slice(told);
  return [
    ...groups.slice(0, told).map((effects) => sentenceOf(effects, byKey)),
    ...(rest.length > 0 ? [say`For ${counted(rest.length, "more cause")}, it ${actionsPhrase(rest.flat())}.`] : []),
  ].map(capitalised);
}
