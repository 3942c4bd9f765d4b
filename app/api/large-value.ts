import { z } from "zod";
import { attachment } from "@/app/api/respond";
import { parseInput, refuse } from "@/lib/server/errors";
import { findRows, findText } from "@/lib/server/large-values/abridge";
import type { Contents } from "@/lib/server/large-values/contents";

const querySchema = z.object({
  text: z.string().default(""),
  download: z.string().optional(),
  rows: z.string().optional(),
  from: z.coerce.number().int().min(0).default(0),
});

const gone = (): never => refuse("not-found", "That value is no longer here. Reload the page.");

/** Answers what components/diff asks for: the whole of a long text, or an attribute's next rows. */
export function largeValue(request: Request, { lists = [], variables = [] }: Contents, source: string): Response {
  const {
    text: id,
    download,
    rows,
    from,
  } = parseInput(querySchema, Object.fromEntries(new URL(request.url).searchParams));
  const all = lists.map((list) => list.rows);
  if (rows) return Response.json(findRows(all, rows, from, source) ?? gone());
  const text = findText([...variables, ...all.flat().flatMap(({ before, after }) => [before, after])], id) ?? gone();
  return download === undefined ? Response.json(text) : attachment("value.txt", "text/plain; charset=utf-8", text);
}
