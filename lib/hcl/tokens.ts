import { type Diagnostic, DiagnosticError, error } from "./diagnostic";
import { Lexer, type Token, type TokenType } from "./lexer";
import { checkLimit, limitOf } from "./limits";
import { syntaxError } from "./slips";
import type { SourceFile, Span } from "./source";

type Range = Readonly<{ start: number; end: number }>;

const DEEPEST = limitOf("nesting");
const LONGEST = limitOf("chain");
/** Every escape in a quoted string has a backslash or a brace. */
export const MAYBE_ESCAPE = /[\\{]/;

/** The parser's view of a file: one token ahead, without comments, and without newlines inside brackets. */
export class Tokens {
  private readonly lexer: Lexer;
  private readonly problems: Diagnostic[] = [];
  private ahead!: Token;
  private lastEnd = 0;
  private depth = 0;
  private height = 0;
  private seesNewlines = true;

  constructor(
    readonly file: SourceFile,
    isTemplate = false,
  ) {
    this.lexer = new Lexer(file, isTemplate);
    this.advance();
  }

  peek(): Token {
    return this.ahead.type === "newline" && !this.seesNewlines ? this.skipNewlines() : this.ahead;
  }

  private skipNewlines(): Token {
    while (this.ahead.type === "newline") this.advance();
    return this.ahead;
  }

  private advance(): void {
    do this.ahead = this.lexer.next();
    while (this.ahead.type === "comment");
  }

  read(): Token {
    const token = this.peek();
    this.lastEnd = token.end;
    this.advance();
    return token;
  }

  at(type: TokenType): boolean {
    return this.peek().type === type;
  }

  atWord(word: string): boolean {
    return this.at("name") && this.text(this.ahead) === word;
  }

  accept(type: TokenType): Token | undefined {
    return this.peek().type === type ? this.read() : undefined;
  }

  /** After an opening quote, takes the text and the closing quote of a string that has no escape and no sequence. */
  acceptRestOfString(): string | undefined {
    const { type, end } = this.ahead;
    if (type !== "text" || this.file.text[end] !== '"') return undefined;
    const text = this.text(this.ahead);
    if (MAYBE_ESCAPE.test(text)) return undefined;
    this.advance();
    this.read();
    return text;
  }

  expect(type: TokenType, summary: string, detail: string): Token {
    return this.accept(type) ?? this.fail(this.peek(), summary, detail);
  }

  text({ start, end }: Range): string {
    return this.file.text.slice(start, end);
  }

  span({ start, end }: Range): Span {
    return { file: this.file, start, end };
  }

  /** From there to the end of the last token read. */
  since({ start }: Range): Span {
    return { file: this.file, start, end: this.lastEnd };
  }

  withNewlines<T>(seesNewlines: boolean, parse: (tokens: Tokens, open: Token) => T, open = this.ahead): T {
    const outer = this.seesNewlines;
    this.seesNewlines = seesNewlines;
    const result = parse(this, open);
    this.seesNewlines = outer;
    return result;
  }

  /** Parses one level down. With `lengthen`, this bounds the tree's height for all that later recurses over it. */
  nested<T>(parse: (tokens: Tokens) => T): T {
    const outer = this.height;
    this.height = 0;
    if (++this.depth > DEEPEST) checkLimit("nesting", this.depth, this.span(this.ahead));
    const result = parse(this);
    this.depth--;
    this.height = Math.max(outer, this.height + 1);
    return result;
  }

  /** Parses a chain whose length owes nothing to the expressions before it. */
  apart<T>(parse: (tokens: Tokens) => T): T {
    const before = this.height;
    this.height = 0;
    const result = parse(this);
    this.height = Math.max(before, this.height);
    return result;
  }

  lengthen(): void {
    if (++this.height > LONGEST) checkLimit("chain", this.height, this.span(this.ahead));
  }

  /** A problem after which parsing can go on. */
  report(range: Range, summary: string, detail: string): void {
    this.problems.push(error(this.span(range), summary, detail));
  }

  fail(range: Range, summary: string, detail: string): never {
    while (this.lexer.next().type !== "end");
    throw new DiagnosticError([
      ...this.lexer.problems,
      ...this.problems,
      syntaxError(this.span(range), summary, detail),
    ]);
  }

  finish<T>(result: T): T {
    const problems = [...this.lexer.problems, ...this.problems];
    if (problems.length > 0) throw new DiagnosticError(problems);
    return result;
  }
}
