// Takes secrets out of redacted copies that are stored already, where there are no values left to redact again.
import type { Redacted, Shown } from "@/lib/secrets/redacted";
import type { Scrubber } from "@/lib/secrets/scrubber";
import { SECRET_TEXT } from "@/lib/values/flags";
import type { Path } from "@/lib/values/value";
import type { BlockChange, ChangeView } from "./diff/changes";
import type { Names } from "./names";
import type { Review } from "./review";
import { mapTexts } from "./services/objects";

const partsOf = (value: Redacted): (readonly [Path[number], Redacted])[] =>
  "items" in value ? [...value.items.entries()] : "entries" in value ? [...value.entries] : [];

export const maskedPaths = (value: Redacted): Path[] =>
  value.kind === "secret"
    ? [[]]
    : partsOf(value).flatMap(([step, part]) => maskedPaths(part).map((path) => [step, ...path]));

export const shownTexts = (value: Redacted): string[] =>
  value.kind === "string" ? [value.text] : partsOf(value).flatMap(([, part]) => shownTexts(part));

export function maskValue(value: Redacted, scrub: Scrubber, hash: (text: string) => string): Redacted {
  if ("items" in value) return { ...value, items: value.items.map((item) => maskValue(item, scrub, hash)) };
  if ("entries" in value)
    return { ...value, entries: value.entries.map(([name, entry]) => [name, maskValue(entry, scrub, hash)]) };
  return "text" in value && scrub(value.text) !== value.text ? { kind: "secret", hash: hash(value.text) } : value;
}

const unlessSecret = (text: string | undefined, scrub: Scrubber): string | undefined =>
  text && scrub(text) === text ? text : undefined;

const maskNames = ({ name, formerName, image }: Names, scrub: Scrubber): Names => ({
  name: unlessSecret(name, scrub),
  formerName: unlessSecret(formerName, scrub),
  image: image && { before: unlessSecret(image.before, scrub), after: unlessSecret(image.after, scrub) },
});

const mapSteps = ({ order }: Review, map: (change: BlockChange) => BlockChange): Review["order"] =>
  order && { ...order, changes: order.changes.map(map) };

export function maskChange(change: ChangeView, scrub: Scrubber): ChangeView {
  const mask = (side?: Shown): Shown | undefined =>
    side && scrub(side.text) !== side.text ? { kind: "secret", text: SECRET_TEXT } : side;
  const { ids } = change;
  return {
    ...change,
    ...maskNames(change, scrub),
    ids:
      ids && Object.fromEntries(Object.entries(ids).filter((pair) => pair.every((text) => unlessSecret(text, scrub)))),
    notes: change.notes.map(scrub),
    rows: change.rows.map((row) => ({
      ...row,
      // A secret may be a map's key, and never an attribute's name.
      path: row.path.replace(/\[".*"\]/, scrub),
      before: mask(row.before),
      after: mask(row.after),
    })),
  };
}

const mapChanges = (review: Review, map: (change: ChangeView) => ChangeView): Review => ({
  ...review,
  changes: review.changes.map(map),
  drift: review.drift.map(map),
  outputs: review.outputs.map(map),
});

export function maskReview(review: Review, scrub: Scrubber): Review {
  // A sentence cuts a long value short, and what is left of a secret would match nothing.
  const maskSentence = (sentence: string): string =>
    scrub(sentence).replace(/(: |→ )[^→]*…/g, (_, lead: string) => `${lead}…`);
  const causes = Object.entries(review.causes).map(([key, causes]) => [
    key,
    causes.map((cause) => ({ ...cause, sentence: maskSentence(cause.sentence) })),
  ]);
  return {
    ...mapChanges(review, (change) => maskChange(change, scrub)),
    causes: Object.fromEntries(causes),
    order: mapSteps(review, (step) => ({ ...step, ...maskNames(step, scrub) })),
    objects: review.objects?.map((object) => mapTexts(object, (text) => (scrub(text) === text ? text : SECRET_TEXT))),
  };
}

/** Only a review's addresses, and what became of each. */
export const withoutValues = (review: Review): Review => ({
  ...mapChanges(review, ({ secrets, name, formerName, image, ids, ...change }) => ({ ...change, notes: [], rows: [] })),
  causes: {},
  order: mapSteps(review, ({ key, block, kind }) => ({ key, block, kind })),
  objects: undefined,
});
