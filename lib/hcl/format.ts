import type { Body, Expression } from "./ast";
import { fail } from "./diagnostic";
import { layOut } from "./layout";
import { Lexer } from "./lexer";
import { parseFile } from "./parser";
import type { SourceFile, Span } from "./source";

type Edit = Readonly<{ span: Span; text: string }>;

/** As `terraform fmt`: a few older spellings are brought up to date, then all is indented and aligned. */
export function format(file: SourceFile): string {
  const body = parseFile(file);
  if (file.lossy) {
    const start = file.text.indexOf("\ufffd");
    fail(
      { file, start, end: start + 1 },
      "Invalid character encoding",
      "Formatting would damage this comment, which is not UTF-8. Save the file as UTF-8.",
    );
  }
  let text = "";
  let position = 0;
  for (const edit of edits(body, []).sort((a, b) => a.span.start - b.span.start)) {
    text += file.text.slice(position, edit.span.start) + edit.text;
    position = edit.span.end;
  }
  text += file.text.slice(position);
  return layOut({ name: file.name, text });
}

const textOf = ({ file, start, end }: Span): string => file.text.slice(start, end);

function edits(body: Body, blockTypes: readonly string[]): Edit[] {
  const isVariable = blockTypes.length === 1 && blockTypes[0] === "variable";
  const values = [...body.attributes.values()].flatMap(({ name, value }) => {
    const text = isVariable && name === "type" ? olderTypes.get(textOf(value.span)) : unwrapped(value);
    return text === undefined ? [] : { span: value.span, text };
  });
  const blocks = body.blocks.flatMap((block) => [
    ...block.labels
      .filter(({ span, text }) => textOf(span) === text)
      .map(({ span, text }) => ({ span, text: `"${text}"` })),
    ...edits(block.body, [...blockTypes, block.type]),
  ]);
  return [...values, ...blocks];
}

const olderTypes = new Map([
  ["list", "list(any)"],
  ["set", "set(any)"],
  ["map", "map(any)"],
  ['"string"', "string"],
  ['"list"', "list(string)"],
  ['"map"', "map(string)"],
]);

/** `"${x}"` becomes `x`, in parentheses if it spans lines. */
function unwrapped(value: Expression): string | undefined {
  const written = textOf(value.span);
  if (value.kind !== "parentheses" || !written.startsWith('"')) return undefined;
  const text = written.replace(/^"\$\{~?|~?\}"$/g, "").trim();
  const lexer = new Lexer({ name: "", text });
  let spansLines = false;
  for (let token = lexer.next(); token.type !== "end"; token = lexer.next()) {
    const endsLine = token.type === "close-heredoc" || (token.type === "comment" && text[token.start + 1] !== "*");
    if (endsLine && token.end === text.length) return undefined;
    spansLines ||= token.type === "newline";
  }
  const isEnclosed = value.inner.kind === "parentheses" && /^\([^]*\)$/.test(text);
  return spansLines && !isEnclosed ? `(${text})` : text;
}
