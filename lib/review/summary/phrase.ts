/** What users wrote, kept apart from our words so that each medium can keep it text. `address` is the change that it names. */
export type Quoted = Readonly<{ quoted: string; address?: string }>;

export type Phrase = readonly (string | Quoted)[];

const LONGEST_QUOTE = 160;

export function quoted(text: string, address?: string): Phrase {
  const letters = [...text.slice(0, 4 * LONGEST_QUOTE).replace(/[\s\p{Cc}]+/gu, " ")];
  return [{ quoted: letters.slice(0, LONGEST_QUOTE).join("") + (letters.length > LONGEST_QUOTE ? "…" : ""), address }];
}

/** A template tag. A string that is put in must be our own words. */
export const say = (words: TemplateStringsArray, ...parts: (Phrase | string)[]): Phrase =>
  words.flatMap((text, index) => [text, parts[index] ?? []].flat()).filter((part) => part !== "");

/** "a, b and c" */
export const allOf = (phrases: readonly Phrase[]): Phrase =>
  phrases.flatMap((phrase, index) =>
    index === 0 ? phrase : [index === phrases.length - 1 ? " and " : ", ", ...phrase],
  );

export const capitalised = ([first, ...rest]: Phrase): Phrase =>
  typeof first === "string" ? [first[0].toUpperCase() + first.slice(1), ...rest] : [first, ...rest];

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** `quote` sets users' text apart, as the medium needs. */
export const phraseText = (phrase: Phrase, quote = (text: string): string => text): string =>
  phrase.map((part) => (typeof part === "string" ? part : quote(part.quoted))).join("");
