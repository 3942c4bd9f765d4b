import type { Expression, Node } from "./ast";
import { DiagnosticError } from "./diagnostic";
import { checkLimit } from "./limits";
import { parseExpression, parseTemplate } from "./parser";
import { invalidCharacter, invalidEncoding, syntaxError } from "./slips";
import type { SourceFile, Span } from "./source";

const TOKEN = /[ \t\r\n]*("[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[\w.+-]+|[^]|$)/uy;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const keywords = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Repeated keys are kept. With `templates`, each string is read as a template, as in a `.tf.json` file. */
export function parseJsonFile(file: SourceFile, { templates }: Readonly<{ templates: boolean }>): Expression {
  const document = new JsonParser(file).document();
  return templates ? withTemplates(document) : document;
}

/** Reads the strings and keys of parsed JSON as templates. */
export function withTemplates(node: Expression): Expression {
  if (node.kind === "tuple") return { ...node, items: node.items.map(withTemplates) };
  if (node.kind === "literal") return /[$%]\{/.test(String(node.value)) ? parseEmbedded(node, parseTemplate) : node;
  if (node.kind !== "object") return node;
  return {
    ...node,
    entries: node.entries.map(({ key, value }) => ({ key: withTemplates(key), value: withTemplates(value) })),
  };
}

/** Reads a JSON string as an expression, as for a variable's `type` or an item of `depends_on`. */
export const parseJsonString = (node: Node<"literal">): Expression => parseEmbedded(node, parseExpression);

class JsonParser {
  private token = "";
  private span: Span;

  constructor(private readonly file: SourceFile) {
    this.span = { file, start: 0, end: 0 };
    this.advance();
  }

  document(): Expression {
    const result = this.value(0);
    if (this.token !== "")
      this.fail("Extraneous data after value", "A JSON file holds one value, and this comes after it.");
    return result;
  }

  /** Returns the span of the token that it leaves behind. */
  private advance(): Span {
    const { span } = this;
    TOKEN.lastIndex = span.end;
    this.token = TOKEN.exec(this.file.text)![1];
    this.span = { file: this.file, start: TOKEN.lastIndex - this.token.length, end: TOKEN.lastIndex };
    return span;
  }

  private fail(summary: string, detail: string, span = this.span): never {
    const cause = /^[^\0-\x7f]/.test(this.token) ? invalidCharacter(this.span).detail : detail;
    throw new DiagnosticError([syntaxError(span, summary, cause)]);
  }

  private value(depth: number): Expression {
    checkLimit("nesting", depth, this.span);
    const { token } = this;
    if (token === "{") {
      const [entries, span] = this.series("}", () => this.entry(depth + 1));
      return { kind: "object", entries, span };
    }
    if (token === "[") {
      const [items, span] = this.series("]", () => this.value(depth + 1));
      return { kind: "tuple", items, span };
    }
    if (token.startsWith('"')) return this.string();
    if (NUMBER.test(token)) return { kind: "number", text: token, span: this.advance() };
    if (keywords.has(token)) return { kind: "literal", value: keywords.get(token) ?? null, span: this.advance() };
    if (/^[\d.+-]/.test(token)) this.fail("Invalid JSON number", "This is not a number as JSON writes them.");
    if (/^\w/.test(token))
      this.fail("Invalid JSON keyword", "The only bare words are true, false and null. Add quotes.");
    const summary = { "": "Missing value", "}": "Missing JSON value", "]": "Missing array element value" }[token];
    this.fail(summary ?? "Invalid start of value", "A JSON value is needed here.");
  }

  private series<T>(close: "}" | "]", item: () => T): [T[], Span] {
    const name = close === "}" ? "object" : "array";
    const open = this.advance();
    const items: T[] = [];
    while (this.token !== close) {
      if (items.length > 0) {
        if (this.token === "") this.fail(`Unclosed ${name}`, `There is no closing "${close}" for this.`, open);
        if (this.token !== ",") this.fail("Missing attribute seperator comma", `A "," or "${close}" is needed here.`);
        const comma = this.advance();
        if ((this.token as string) === close)
          this.fail(`Trailing comma in ${name}`, "JSON has no comma after the last item.", comma);
      }
      items.push(item());
    }
    return [items, { ...open, end: this.advance().end }];
  }

  private entry(depth: number): { key: Expression; value: Expression } {
    const isString = this.token.startsWith('"');
    const key = this.value(depth);
    if (!isString) this.fail("Invalid object property name", "A key must be a string.", key.span);
    if (this.token !== ":") this.fail("Missing property value colon", 'A ":" must follow the key.');
    this.advance();
    return { key, value: this.value(depth) };
  }

  private string(): Expression {
    if (this.file.lossy && this.token.includes("\ufffd")) throw new DiagnosticError([invalidEncoding(this.span)]);
    let text: string;
    try {
      text = (JSON.parse(this.token) as string).replace(/\p{Surrogate}/gu, "\ufffd");
    } catch {
      this.fail("Invalid JSON string", "This string has no closing quote, a raw control character, or a wrong escape.");
    }
    return { kind: "literal", value: text, span: this.advance() };
  }
}

/** Escapes shift the offsets within a JSON string, so every span is that of the whole string. */
function parseEmbedded({ value, span }: Node<"literal">, parse: (file: SourceFile) => Expression): Expression {
  const relocate = (node: unknown): unknown => {
    if (typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return node.map(relocate);
    return "file" in node ? span : Object.fromEntries(Object.entries(node).map(([key, part]) => [key, relocate(part)]));
  };
  try {
    return relocate(parse({ name: span.file.name, text: String(value) })) as Expression;
  } catch (problem) {
    if (!(problem instanceof DiagnosticError)) throw problem;
    throw new DiagnosticError(problem.diagnostics.map((diagnostic) => ({ ...diagnostic, span })));
  }
}
