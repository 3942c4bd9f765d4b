import type { Problem } from "@/lib/providers/docker/health/health";
import { problems } from "@/lib/server/health/health";
import { parsePort, type PortQuery } from "./ports";
import { type Findable, plain } from "./terms";

const SHORTEST_ID = 6;

/** A word of a query: the text of which either column must hold its own, unless the address has the port or the problem. */
export type Term = Findable & Readonly<{ port?: PortQuery; problem?: Problem }>;

function termOf(word: string): Term {
  const port = parsePort(word);
  if (port) return { words: word.replace(/^:?(\d+)(\/\w+)?$/, "$1"), codes: ` ${port.external} `, port };
  const codes = word.length >= SHORTEST_ID ? ` ${word}` : ` ${word} `;
  return { words: word, codes, problem: problems.find((problem) => problem === word) };
}

export const termsOf = (query: string): Term[] =>
  query
    .replace(/\b(crash loop|out of memory)\b/gi, (words) => words.replaceAll(" ", "-"))
    .split(/[\s\p{Cc}]+/u)
    .map(plain)
    .filter(Boolean)
    .map(termOf);
