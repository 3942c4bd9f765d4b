import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { hclLanguage } from "codemirror-lang-hcl";
import { isConfiguration } from "@/lib/config/load/file-kinds";

export type Token = readonly [text: string, className: string];

/** Colouring a longer text would hold the page up. */
const LONGEST_COLOURED = 100_000;

const colours = tagHighlighter([
  { tag: [tags.keyword, tags.definitionKeyword, tags.typeName], class: "text-violet" },
  { tag: tags.string, class: "text-green" },
  { tag: [tags.number, tags.bool, tags.null], class: "text-amber" },
  { tag: tags.function(tags.variableName), class: "text-blue" },
  { tag: tags.comment, class: "text-muted italic" },
]);

/** The tokens of each line, or no lines for a file that stays plain. */
export function highlight(path: string, text: string): Token[][] {
  if (!isConfiguration(path) || path.endsWith(".json") || text.length > LONGEST_COLOURED) return [];
  const lines: Token[][] = [[]];
  highlightCode(
    text,
    hclLanguage.parser.parse(text),
    colours,
    (part, className) => lines[lines.length - 1].push([part, className]),
    () => lines.push([]),
  );
  return lines;
}
