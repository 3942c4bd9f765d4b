import { graphemes } from "./graphemes";
import { Lexer, type TokenType } from "./lexer";
import type { SourceFile } from "./source";

type Word = Readonly<{ type: TokenType; text: string }>;
/** The second cell starts at `=` and the third is a trailing comment; each lines up with the lines around it. */
type Row = { text: string; cells: readonly (string | undefined)[]; ending: string };

const INDENT = "  ";
const types = (...members: TokenType[]): ReadonlySet<TokenType | undefined> => new Set(members);
const openers = types("{", "[", "(", "${", "%{");
const closers = types("}", "]", ")", "close-sequence");
const beforeText = types("text", "open-quote", "open-heredoc");
const afterText = types("text", "close-quote", "close-heredoc");
const beforeNegation = types(
  "(",
  "{",
  "[",
  "=",
  ":",
  ",",
  "?",
  "+",
  "-",
  "*",
  "/",
  "%",
  "==",
  "!=",
  "<",
  "<=",
  ">",
  ">=",
  "&&",
  "||",
  "!",
);

/** Changes nothing but the spaces between tokens. */
export function layOut(file: SourceFile): string {
  const open: number[] = [];
  const rows = lines(file).map(({ words, ending }): Row => {
    const last = words.at(-1);
    const comment =
      words.length > 1 && last?.type === "comment" && !last.text.startsWith("/*") ? words.pop() : undefined;
    const equals = words.findIndex(({ type }) => type === "=");
    const split = equals > 0 && netBrackets(words.slice(equals)) === 0 ? equals : words.length;
    // Brackets inside a heredoc do not indent its line.
    const heredoc = words.slice(0, split).findIndex(({ type }) => type === "open-heredoc");
    const indent = INDENT.repeat(indentLevel(open, netBrackets(heredoc < 0 ? words : words.slice(0, heredoc))));
    const text = words.length === 0 ? "" : indent + spaced(words.slice(0, split));
    return { text, cells: [spaced(words.slice(split)) || undefined, comment?.text], ending };
  });
  align(rows, 0);
  align(rows, 1);
  return rows.map(({ text, ending }) => text + ending).join("");
}

function lines(file: SourceFile): { words: Word[]; ending: string }[] {
  const lexer = new Lexer(file);
  const result = [{ words: [] as Word[], ending: "" }];
  for (let token = lexer.next(); token.type !== "end"; token = lexer.next()) {
    const text = file.text.slice(token.start, token.end);
    const line = result.at(-1)!;
    if (token.type !== "newline") line.words.push({ type: token.type, text });
    else {
      line.ending = text;
      result.push({ words: [], ending: "" });
    }
  }
  const last = result.at(-1)!;
  if (last.words.length === 0) last.ending = file.text.slice(file.text.lastIndexOf("\n") + 1);
  return result;
}

const netBrackets = (words: readonly Word[]): number =>
  words.reduce((net, { type }) => net + Number(openers.has(type)) - Number(closers.has(type)), 0);

/** `open` holds, for each level of indentation, how many brackets its line left open. */
function indentLevel(open: number[], net: number): number {
  if (net > 0) return open.push(net) - 1;
  for (let closed = -net; closed > 0 && open.length > 0; closed--) {
    if (--open[open.length - 1] === 0) open.pop();
  }
  return open.length;
}

const spaced = (words: readonly Word[]): string =>
  words
    .map((word, at) => (at > 0 && needsSpace(words[at - 2], words[at - 1], word) ? ` ${word.text}` : word.text))
    .join("");

function needsSpace(earlier: Word | undefined, { type: left, text }: Word, { type: right }: Word): boolean {
  if (left === "name" && (right === "(" || right === "::")) return false;
  if (left === "::" || left === "." || right === "." || right === "," || right === "...") return false;
  if (left === ",") return true;
  if (beforeText.has(left) || afterText.has(right) || left === "!") return false;
  if (text === "in" && earlier?.type === "name") return true;
  if (right === "[" && (left === "name" || left === "number" || closers.has(left))) return false;
  if (left === "-") return earlier !== undefined && !beforeNegation.has(earlier.type);
  if (left === "{" || right === "}") return left !== "{" || right !== "}";
  if ((left === "${" || left === "%{") && right === "{") return true;
  if (left === "}" && right === "close-sequence") return true;
  if (left === "close-sequence" && (right === "${" || right === "%{")) return false;
  return !openers.has(left) && !closers.has(right);
}

/** Appends one cell to each row that has it, at the same column throughout each run of such rows. */
function align(rows: readonly Row[], cell: number): void {
  let run: Row[] = [];
  for (const row of [...rows, undefined]) {
    if (row?.cells[cell] !== undefined) {
      run.push(row);
      continue;
    }
    const widths = run.map(({ text }) => graphemes(text).length);
    const widest = widths.reduce((a, b) => Math.max(a, b), 0);
    run.forEach((member, at) => (member.text += " ".repeat(widest - widths[at] + 1) + member.cells[cell]));
    run = [];
  }
}
