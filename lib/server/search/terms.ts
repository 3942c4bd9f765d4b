import type { SearchFact } from "@/lib/review/search-facts";

/** What an address is found by. `words` match in any part; `codes` are between spaces, and match from their start. */
export type Findable = Readonly<{ words: string; codes: string }>;

/** Prisma passes LIKE's own signs on as they are, so the index and the query both have their full-width twins. */
const widened = (sign: string): string => String.fromCharCode(sign.charCodeAt(0) + 0xfee0);

/** One spelling for what people paste in several. */
export const plain = (text: string): string =>
  text
    .normalize()
    .toLowerCase()
    .replace(/\p{Cc}/gu, " ")
    .replace(/[%_\\]/g, widened)
    .replace(/^sha256:|^(index\.)?docker\.io\/(library\/)?/, "");

export function findable(key: string, facts: readonly SearchFact[]): Findable {
  const isCode = ({ label }: SearchFact): boolean => label === "port" || label === "id";
  const words = facts.map((fact) => (isCode(fact) ? (fact.label === "port" ? "port" : "") : plain(fact.text)));
  // An image with no tag is the latest one.
  const latest = facts
    .filter(({ label, text }) => label === "image" && !/:[^/]*$/.test(text))
    .map(({ text }) => `${plain(text)}:latest`);
  return {
    words: [plain(key), ...new Set(words), ...latest].join(" "),
    codes: ` ${facts
      .filter(isCode)
      .map(({ text }) => plain(text))
      .join(" ")} `,
  };
}
