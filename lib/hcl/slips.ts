import { type Diagnostic, error } from "./diagnostic";
import { type Span, linesOf } from "./source";

// What pasting, merging and other languages' habits leave in a file, named so that the cause is plain.

const characters: readonly (readonly [RegExp, string])[] = [
  [/[«»“”„‟‘’‚‹›]/, 'is a typographic quote, as web pages and word processors make. Use straight double quotes (").'],
  [/\r/, "is a line ending of CR alone. Save the file with LF or CRLF line endings."],
  [/[\u00a0\u2007\u202f]/, "is a no-break space, probably pasted from a web page. Replace it with an ordinary space."],
  [/[\p{Z}\p{C}]/u, "is invisible, and was probably pasted from elsewhere. Delete it, or retype the line."],
  [/[‐-―−]/, "is a typographic dash. Use a hyphen (-)."],
  [/['`]/, 'cannot enclose a string. Use double quotes (").'],
  [/;/, "does not separate anything here. Put each argument on its own line."],
  [/[&|^~]/, "is not an operator. The logical ones are &&, || and !; there are no bitwise ones."],
];

export function invalidCharacter(span: Span): Diagnostic {
  const character = String.fromCodePoint(span.file.text.codePointAt(span.start)!);
  if (character === "\ufffd" && span.file.lossy) return invalidEncoding(span);
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  const cause = characters.find(([pattern]) => pattern.test(character))?.[1] ?? "has no meaning outside a string.";
  const summary = "&|^~".includes(character) ? "Unsupported operator" : "Invalid character";
  return error(span, summary, `The character ${/[\p{Z}\p{C}]/u.test(character) ? code : character} ${cause}`);
}

export const invalidEncoding = (span: Span): Diagnostic =>
  error(
    span,
    "Invalid character encoding",
    "This text is not UTF-8; it may be in a Windows code page. Save the file as UTF-8.",
  );

const lines: readonly (readonly [RegExp, string])[] = [
  [
    /^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/,
    "This line is a merge conflict marker. Keep the right side of the conflict and delete the markers.",
  ],
  [/<<-?[\w-]+[ \t]+$/, "A heredoc's marker must end its line, and this one has spaces after it. Delete them."],
];

/** A syntax error, explained by a slip on its line if there is one. */
export function syntaxError(span: Span, summary: string, detail: string): Diagnostic {
  const { start, end } = linesOf({ ...span, end: span.start });
  const line = span.file.text.slice(start, end);
  return error(span, summary, lines.find(([pattern]) => pattern.test(line))?.[1] ?? detail);
}
