import type { BinaryOperator } from "./ast";
import { type Diagnostic, error } from "./diagnostic";
import { invalidCharacter, invalidEncoding } from "./slips";
import type { SourceFile, Span } from "./source";

type Punctuation =
  BinaryOperator | "{" | "}" | "[" | "]" | "(" | ")" | "," | "." | "..." | "?" | ":" | "::" | "=" | "=>" | "!";
type TemplateToken =
  "open-quote" | "close-quote" | "open-heredoc" | "close-heredoc" | "text" | "${" | "%{" | "close-sequence";
export type TokenType = Punctuation | TemplateToken | "name" | "number" | "comment" | "newline" | "invalid" | "end";
export type Token = Readonly<{ type: TokenType; start: number; end: number }>;

/** What the lexer is inside of: code in braces or in `${ }`, or the text of a template. */
type Mode = "braces" | "sequence" | "quotes" | "template" | { marker: string };

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const NUMBER = /\d(?:\.*(?:\d+|[eE][+-]?\d))*/y;
const PUNCTUATION = /\.\.\.|::|=>|[=!<>]=|&&|\|\||[-+*/%<>=!?:.]/y;
const LINE_COMMENT = /(?:#|\/\/)[^\n]*?(?=\r?\n|$)/y;
const NEWLINE = /\r?\n/y;
const HEREDOC = new RegExp(`<<-?${NAME.source}\\r?\\n`, "uy");
const SEQUENCE = /[$%]\{~?/y;
const REST_OF_LINE = /[^\r\n]*/y;
const QUOTED_STOP = /\$\$\{|%%\{|\\[^\r\n]|(["\r\n]|[$%]\{)/g;
const UNQUOTED_STOP = /\$\$\{|%%\{|(\n|[$%]\{)/g;
const MOST_PROBLEMS = 20;

export function isName(text: string): boolean {
  NAME.lastIndex = 0;
  return NAME.test(text) && NAME.lastIndex === text.length;
}

export class Lexer {
  readonly problems: Diagnostic[] = [];
  private readonly text: string;
  private readonly modes: Mode[];
  private readonly invalidCounts = new Map<string, number>();
  private offset = 0;
  private unclosedComment = false;

  constructor(
    private readonly file: SourceFile,
    isTemplate = false,
  ) {
    this.text = file.text;
    this.modes = isTemplate ? ["template"] : [];
  }

  next(): Token {
    const mode = this.modes.length > 0 ? this.modes[this.modes.length - 1] : undefined;
    if (mode === undefined || mode === "braces" || mode === "sequence") return this.inCode(mode);
    if (this.offset >= this.text.length) return this.take("end", 0);
    return mode === "quotes" ? this.inQuotes() : this.inLines(mode);
  }

  private take(type: TokenType, length: number): Token {
    return { type, start: this.offset, end: (this.offset += length) };
  }

  private match(type: TokenType, pattern: RegExp): Token | undefined {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? this.take(type, pattern.lastIndex - this.offset) : undefined;
  }

  private enter(mode: Mode, token: Token): Token {
    this.modes.push(mode);
    return token;
  }

  private leave(token: Token): Token {
    this.modes.pop();
    return token;
  }

  private report(token: Token, describe: (span: Span) => Diagnostic): Token {
    if (this.problems.length < MOST_PROBLEMS)
      this.problems.push(describe({ file: this.file, start: token.start, end: token.end }));
    return token;
  }

  private inCode(mode: Mode | undefined): Token {
    const { text } = this;
    let character = text.charAt(this.offset);
    while (character === " " || character === "\t") character = text.charAt(++this.offset);
    if (character >= "a" && character <= "z") return this.match("name", NAME)!;
    if (character === "\n") return this.take("newline", 1);
    if (character === '"') return this.enter("quotes", this.take("open-quote", 1));
    if (character === "{") return this.enter("braces", this.take("{", 1));
    if (character === "}") return this.leave(this.take(mode === "sequence" ? "close-sequence" : "}", 1));
    if (character === "~" && text[this.offset + 1] === "}") return this.leave(this.take("close-sequence", 2));
    if (character === "." && text[this.offset + 1] !== ".") return this.take(".", 1);
    if (character === "(" || character === ")" || character === "," || character === "[" || character === "]")
      return this.take(character, 1);
    return character === "" ? this.take("end", 0) : this.byPattern(character);
  }

  private byPattern(character: string): Token {
    return (
      this.match("name", NAME) ??
      this.match("number", NUMBER) ??
      (character === "<" ? this.heredoc() : character === "/" || character === "#" ? this.comment() : undefined) ??
      this.punctuation() ??
      this.match("newline", NEWLINE) ??
      this.invalid()
    );
  }

  private punctuation(): Token | undefined {
    PUNCTUATION.lastIndex = this.offset;
    if (!PUNCTUATION.test(this.text)) return undefined;
    const found = this.text.slice(this.offset, PUNCTUATION.lastIndex) as Punctuation;
    return this.take(found, found.length);
  }

  private comment(): Token | undefined {
    if (this.unclosedComment || !this.text.startsWith("/*", this.offset)) return this.match("comment", LINE_COMMENT);
    const close = this.text.indexOf("*/", this.offset + 2);
    this.unclosedComment = close < 0;
    return close < 0 ? undefined : this.take("comment", close + 2 - this.offset);
  }

  private heredoc(): Token | undefined {
    const token = this.match("open-heredoc", HEREDOC);
    return token && this.enter({ marker: this.text.slice(token.start, token.end).replace(/^<<-?/, "").trim() }, token);
  }

  private invalid(): Token {
    const character = String.fromCodePoint(this.text.codePointAt(this.offset)!);
    const token = this.take("invalid", character.length);
    const count = this.invalidCounts.get(character) ?? 0;
    this.invalidCounts.set(character, count + 1);
    // A habit from another language runs through a whole file, and need not be pointed out on every line.
    if (character === ";" ? count > 0 : "'`".includes(character) && count !== 0 && count !== 2) return token;
    return this.report(token, invalidCharacter);
  }

  private inQuotes(): Token {
    const character = this.text[this.offset];
    if (character === '"') return this.leave(this.take("close-quote", 1));
    if (character === "$" || character === "%") return this.sequence() ?? this.literal(QUOTED_STOP);
    if (character !== "\n" && character !== "\r") return this.literal(QUOTED_STOP);
    const detail = 'A quoted string ends on its own line. Add the closing quote, or use "\\n" or a heredoc.';
    return this.report(this.match("invalid", /[\r\n]+/y)!, (span) => error(span, "Invalid multi-line string", detail));
  }

  private inLines(mode: Mode): Token {
    if (typeof mode === "object" && this.text[this.offset - 1] === "\n") {
      const line = this.match("close-heredoc", REST_OF_LINE)!;
      if (this.text.slice(line.start, line.end).trim() === mode.marker) return this.leave(line);
      this.offset = line.start;
    }
    return this.sequence() ?? this.literal(UNQUOTED_STOP);
  }

  private sequence(): Token | undefined {
    const token = this.match(this.text[this.offset] === "$" ? "${" : "%{", SEQUENCE);
    return token && this.enter("sequence", token);
  }

  /** Text up to the first match of the pattern's group; its other matches are escapes to step over. */
  private literal(stop: RegExp): Token {
    stop.lastIndex = this.offset;
    let found = stop.exec(this.text);
    while (found && found[1] === undefined) found = stop.exec(this.text);
    const keepsNewline = stop === UNQUOTED_STOP && found?.[1] === "\n";
    const token = this.take("text", (found?.index ?? this.text.length) + Number(keepsNewline) - this.offset);
    const isDamaged = this.file.lossy && this.text.slice(token.start, token.end).includes("\ufffd");
    return isDamaged ? this.report(token, invalidEncoding) : token;
  }
}
