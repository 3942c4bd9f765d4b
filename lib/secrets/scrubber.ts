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

/** A scrubber's time grows with the text, and not with the number of secrets. */
export function scrubber(secrets: Iterable<string>): Scrubber {
  const byStart = new Map<string, Set<string>>();
  for (const spelling of [...new Set(secrets)].filter((secret) => secret.trim() !== "").flatMap(spellings)) {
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

  return (text) => {
    let [scrubbed, copied] = ["", 0];
    for (let at = 0; at < text.length && byStart.size > 0; at++) {
      const end = endOfSecret(text, at);
      if (end <= copied) continue;
      // Secrets that overlap become one mask.
      if (at >= copied) scrubbed += text.slice(copied, at) + SECRET_TEXT;
      copied = end;
    }
    return scrubbed + text.slice(copied);
  };
}
