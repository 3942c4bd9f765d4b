import type { SearchFact } from "@/lib/review/search-facts";

const SHORTEST_ID = 6;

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

/** For each word of a query, the text of which either column must hold its own. */
export function termsOf(query: string): Findable[] {
  return query
    .split(/[\s\p{Cc}]+/u)
    .map((word) => plain(word).replace(/^:?(\d+)(\/(tcp|udp))?$/, "$1"))
    .filter(Boolean)
    .map((term) => ({ words: term, codes: term.length >= SHORTEST_ID ? ` ${term}` : ` ${term} ` }));
}
