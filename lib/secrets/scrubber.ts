import { SECRET_TEXT } from "@/lib/values/flags";
import { stringifyJson } from "@/lib/values/json";

/** Takes secrets out of free text, such as a log or a provider's message. Values are hidden by their flag instead. */
export type Scrubber = (text: string) => string;

/** A shorter secret counts only where it stands alone, or it would hide parts of ordinary words. */
export const SHORTEST_EMBEDDED = 8;

/** The characters that stand for the secret in base64, at each of the three offsets that it can have in a longer text. */
function inBase64(bytes: Buffer): string[] {
  return [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString("base64");
  });
}

/** A log may hold only some lines of a key, or end them otherwise. */
const linesOf = (secret: string): string[] => secret.split("\n").map((line) => line.trim());

function spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = [
    JSON.stringify(secret).slice(1, -1),
    // Go, and so Docker and every plugin, escapes more than JavaScript does.
    stringifyJson(secret).slice(1, -1),
    new URLSearchParams({ "": secret }).toString().slice(1),
    encodeURIComponent(bytes.toString()),
  ];
  const encoded = [bytes.toString("base64"), bytes.toString("base64url"), ...inBase64(bytes), bytes.toString("hex")];
  const long = [...encoded, ...linesOf(secret)].filter(({ length }) => length >= SHORTEST_EMBEDDED);
  return [secret, ...escaped, ...long];
}

const isWordCharacter = (character = ""): boolean => /[\p{L}\p{N}]/u.test(character);

/** A secret that a text's author was not given, or a part of one, is looked for only from this length. */
export const SHORTEST_STRAY = 4;

type Range = readonly [start: number, end: number];

const allSpellings = (secrets: Iterable<string>): string[] =>
  [...new Set(secrets)].filter((secret) => secret.trim() !== "").flatMap(spellings);

/** A finder's time grows with the text, and not with the number of secrets. It gives ranges in order of their starts. */
function finder(wanted: readonly string[]): (text: string) => Generator<Range> {
  const byStart = new Map<string, Set<string>>();
  for (const spelling of wanted) {
    const start = spelling.slice(0, SHORTEST_EMBEDDED);
    byStart.set(start, (byStart.get(start) ?? new Set<string>()).add(spelling));
  }
  const startLengths = new Set(Array.from(byStart.keys(), ({ length }) => length));

  /** Where the longest secret that starts at this place ends, or 0. */
  function endOfSecret(text: string, at: number): number {
    let longest = 0;
    for (const length of startLengths) {
      for (const secret of byStart.get(text.slice(at, at + length)) ?? []) {
        const end = at + secret.length;
        const counts = secret.length >= SHORTEST_EMBEDDED || ![text[at - 1], text[end]].some(isWordCharacter);
        if (counts && text.startsWith(secret, at)) longest = Math.max(longest, end);
      }
    }
    return longest;
  }

  return function* (text) {
    for (let at = 0; at < text.length && byStart.size > 0; at++) {
      const end = endOfSecret(text, at);
      if (end > 0) yield [at, end];
    }
  };
}

/** Ranges that overlap become one mask. `kept` gives what stays of a hidden text. */
function mask(text: string, ranges: Iterable<Range>, kept: (hidden: string) => string = () => ""): string {
  let [masked, copied] = ["", 0];
  for (const [start, end] of ranges) {
    if (end <= copied) continue;
    if (start >= copied) masked += text.slice(copied, start) + SECRET_TEXT;
    masked += kept(text.slice(Math.max(start, copied), end));
    copied = end;
  }
  return masked + text.slice(copied);
}

export function scrubber(secrets: Iterable<string>): Scrubber {
  const find = finder(allSpellings(secrets));
  return (text) => mask(text, find(text));
}

/** How much of a text's start is the end of a secret, and how much of its end is the start of one. */
function overhangs(text: string, wanted: readonly string[]): readonly [head: number, tail: number] {
  let [head, tail] = [0, 0];
  const [first, last] = [text.slice(0, SHORTEST_STRAY), text.slice(-SHORTEST_STRAY)];
  for (const secret of text.length < SHORTEST_STRAY ? [] : wanted) {
    for (let at = secret.indexOf(first); at >= 0; at = secret.indexOf(first, at + 1))
      if (text.startsWith(secret.slice(at))) head = Math.max(head, secret.length - at);
    for (let at = secret.indexOf(last); at >= 0; at = secret.indexOf(last, at + 1))
      if (text.endsWith(secret.slice(0, at + last.length))) tail = Math.max(tail, at + last.length);
  }
  return [head, tail];
}

/**
 * For a part of a longer text. Every line keeps its number. Part of a secret is masked only at an end that may be `cut`:
 * anywhere else it is a coincidence, and its mask would hint at the secret.
 */
export type ExcerptScrubber = (text: string, cut: Readonly<{ start: boolean; end: boolean }>) => string;

export function excerptScrubber(secrets: Iterable<string>): ExcerptScrubber {
  const wanted = allSpellings(secrets);
  const find = finder(wanted);
  return (text, cut) => {
    const [head, tail] = overhangs(text, wanted);
    const ranges: Range[] = [...find(text)];
    if (cut.start) ranges.push([0, head]);
    if (cut.end && tail > 0) ranges.push([text.length - tail, text.length]);
    ranges.sort(([one], [other]) => one - other);
    return mask(text, ranges, (hidden) => hidden.replace(/[^\n]/g, ""));
  };
}

// Where an excerpt is known to be cut, the characters at the cut may be too little of a secret to be found.
export const withoutStart = (text: string): string =>
  text.startsWith(SECRET_TEXT) ? text : `…${text.slice(SHORTEST_STRAY - 1)}`;
export const withoutEnd = (text: string): string =>
  text.endsWith(SECRET_TEXT) ? text : `${text.slice(0, 1 - SHORTEST_STRAY)}…`;
