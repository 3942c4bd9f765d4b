import type { Expression } from "./ast";
import { expression, loopHeader } from "./expression-parser";
import type { Token } from "./lexer";
import type { Span } from "./source";
import { MAYBE_ESCAPE, type Tokens } from "./tokens";

type Text = { kind: "text"; text: string; span: Span };
type Directive =
  | Readonly<{ kind: "if"; condition: Expression; span: Span }>
  | Readonly<{ kind: "for"; header: ReturnType<typeof loopHeader>; span: Span }>
  | Readonly<{ kind: "else" | "endif" | "endfor" | "end"; span: Span }>;
/** A template is read flat first, as strip markers and a heredoc's indentation take no notice of nesting. */
type Piece = Text | Directive | Readonly<{ kind: "interpolation"; value: Expression; span: Span }>;

/** `open` is the quote or the heredoc marker just read; after any other token, the template runs to the end. */
export function template(tokens: Tokens, open: Token): Expression {
  const plain = open.type === "open-quote" ? tokens.acceptRestOfString() : undefined;
  if (plain !== undefined) return { kind: "literal", value: plain, span: tokens.since(open) };
  const pieces = tokens.withNewlines(false, readPieces, open);
  const span = tokens.since(open);
  if (open.type === "open-heredoc" && tokens.text(open).startsWith("<<-")) removeIndentation(pieces);
  const first = pieces[0];
  if (pieces.length === 2 && first.kind === "text") return { kind: "literal", value: first.text, span };
  if (pieces.length === 2 && first.kind === "interpolation") return { kind: "parentheses", inner: first.value, span };
  return { ...section(tokens, pieces.reverse(), ["end"]).content, span };
}

function readPieces(tokens: Tokens, open: Token): Piece[] {
  const close = open.type === "open-quote" ? "close-quote" : open.type === "open-heredoc" ? "close-heredoc" : "end";
  const pieces: Piece[] = [];
  let stripsNext = false;
  for (;;) {
    const token = tokens.read();
    if (token.type === close) {
      pieces.push({ kind: "end", span: tokens.span(token) });
      return pieces;
    }
    if (token.type === "text") {
      const text = textOf(tokens, token, open);
      pieces.push({ kind: "text", text: stripsNext ? text.trimStart() : text, span: tokens.span(token) });
      stripsNext = false;
    } else if (token.type === "${" || token.type === "%{") {
      const previous = pieces.at(-1);
      if (previous?.kind === "text" && tokens.text(token).endsWith("~")) previous.text = previous.text.trimEnd();
      const piece = token.type === "${" ? interpolation(tokens, token) : directive(tokens, token);
      pieces.push(piece);
      stripsNext = tokens.text(piece.span).endsWith("~}");
    } else {
      const missing = close === "close-quote" ? "closing quote" : "line that holds its closing marker alone";
      tokens.fail(token, "Unterminated template string", `The string has no ${missing}.`);
    }
  }
}

function textOf(tokens: Tokens, token: Token, open: Token): string {
  if (open.type === "open-quote") return unescapeQuoted(tokens, token);
  const text = tokens.text(token).replace(/\$(\$\{)|%(%\{)/g, "$1$2");
  // A configuration means the same whichever line endings it was checked out with.
  return open.type === "open-heredoc" ? text.replace(/\r\n$/, "\n") : text;
}

const escapes: Readonly<Record<string, string>> = {
  "\\n": "\n",
  "\\r": "\r",
  "\\t": "\t",
  '\\"': '"',
  "\\\\": "\\",
  "$${": "${",
  "%%{": "%{",
};

export function unescapeQuoted(tokens: Tokens, token: Token): string {
  const text = tokens.text(token);
  if (!MAYBE_ESCAPE.test(text)) return text;
  return text.replace(/\$\$\{|%%\{|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^]?)/g, (escape, at: number) => {
    if (escape in escapes) return escapes[escape];
    const code = parseInt(escape.slice(2), 16);
    if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
    const detail = 'The escapes are \\n, \\r, \\t, \\", \\uNNNN and \\UNNNNNNNN. For a backslash itself, write \\\\.';
    tokens.report(
      { start: token.start + at, end: token.start + at + escape.length },
      "Invalid escape sequence",
      detail,
    );
    return "";
  });
}

function interpolation(tokens: Tokens, open: Token): Piece {
  const value = expression(tokens);
  if (tokens.at("end") || tokens.at("open-quote") || tokens.at("close-quote")) {
    tokens.fail(open, "Unclosed template interpolation sequence", 'This "${" has no closing "}".');
  }
  const detail = 'A "}" is needed here. If this "${" is meant for a shell or another program, write it as "$${".';
  tokens.expect("close-sequence", "Extra characters after interpolation expression", detail);
  return { kind: "interpolation", value, span: tokens.since(open) };
}

function directive(tokens: Tokens, open: Token): Directive {
  const detail = 'The directives are if, else, endif, for and endfor. For "%{" as plain text, write "%%{".';
  const keyword = tokens.expect("name", "Invalid template directive", detail);
  const kind = tokens.text(keyword);
  const close = (): Span => {
    tokens.expect("close-sequence", `Extra characters in ${kind} marker`, 'A "}" is needed here.');
    return tokens.since(open);
  };
  if (kind === "if") return { kind, condition: expression(tokens), span: close() };
  if (kind === "for") return { kind, header: loopHeader(tokens, "Invalid 'for' directive"), span: close() };
  if (kind === "else" || kind === "endif" || kind === "endfor") return { kind, span: close() };
  return tokens.fail(keyword, "Invalid template control keyword", detail);
}

function removeIndentation(pieces: readonly Piece[]): void {
  const lineStarts = pieces.filter((piece, index) => {
    const previous = pieces[index - 1];
    const startsLine = !previous || (previous.kind === "text" && previous.text.endsWith("\n"));
    return startsLine && piece.kind !== "end" && !(piece.kind === "text" && /^\s*\n$/.test(piece.text));
  });
  const indentation = (piece: Piece): number => (piece.kind === "text" ? piece.text.search(/\S|$/) : 0);
  const shared = lineStarts.reduce((least, piece) => Math.min(least, indentation(piece)), Infinity);
  for (const piece of lineStarts) if (piece.kind === "text") piece.text = piece.text.slice(shared);
}

type Section = Readonly<{ content: Expression; closer: Directive }>;

/** Takes pieces off the end of `remaining`, up to one of `closers`. */
function section(tokens: Tokens, remaining: Piece[], closers: readonly Directive["kind"][]): Section {
  const parts: Expression[] = [];
  const { start } = remaining.at(-1)!.span;
  for (;;) {
    const piece = remaining.pop()!;
    const last = parts.at(-1);
    if (piece.kind === "text") {
      if (last?.kind !== "literal" || typeof last.value !== "string")
        parts.push({ kind: "literal", value: piece.text, span: piece.span });
      else
        parts[parts.length - 1] = {
          ...last,
          value: last.value + piece.text,
          span: { ...last.span, end: piece.span.end },
        };
    } else if (piece.kind === "interpolation") parts.push(piece.value);
    else if (piece.kind === "if" || piece.kind === "for")
      parts.push(tokens.nested(() => control(tokens, remaining, piece)));
    else if (closers.includes(piece.kind))
      return { content: joined(parts, tokens.span({ start, end: piece.span.start })), closer: piece };
    else {
      const summary = piece.kind === "end" ? "Unexpected end of template" : `Unexpected ${piece.kind} directive`;
      const expected = closers.at(-1);
      tokens.fail(
        piece.span,
        summary,
        expected === "end" ? "No directive is open here." : `%{ ${expected} } is needed first.`,
      );
    }
  }
}

function joined(parts: readonly Expression[], span: Span): Expression {
  const [only = { kind: "literal", value: "", span } as const] = parts;
  const isText = parts.length <= 1 && only.kind === "literal" && typeof only.value === "string";
  return isText ? only : { kind: "template", parts, span };
}

function control(tokens: Tokens, remaining: Piece[], opener: Extract<Directive, { kind: "if" | "for" }>): Expression {
  const first = section(tokens, remaining, opener.kind === "if" ? ["else", "endif"] : ["endfor"]);
  const second = first.closer.kind === "else" ? section(tokens, remaining, ["endif"]) : undefined;
  const span = { ...opener.span, end: (second ?? first).closer.span.end };
  if (opener.kind === "for") {
    return { kind: "join", items: { kind: "for", ...opener.header, value: first.content, grouped: false, span }, span };
  }
  const whenFalse = second?.content ?? joined([], span);
  return { kind: "conditional", condition: opener.condition, whenTrue: first.content, whenFalse, span };
}
