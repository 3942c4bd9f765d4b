import type { Attribute, Block, Body, Expression, Label } from "./ast";
import { expression } from "./expression-parser";
import type { Token } from "./lexer";
import { type SourceFile, positionAt } from "./source";
import { template, unescapeQuoted } from "./template-parser";
import { Tokens } from "./tokens";

export function parseFile(file: SourceFile): Body {
  const tokens = new Tokens(file);
  return tokens.finish(body(tokens));
}

export function parseExpression(file: SourceFile): Expression {
  const tokens = new Tokens(file);
  return tokens.withNewlines(false, () => {
    const result = expression(tokens);
    tokens.expect("end", "Extra characters after expression", "The expression is complete before this point.");
    return tokens.finish(result);
  });
}

/** The whole file is the text of a template. */
export function parseTemplate(file: SourceFile): Expression {
  const tokens = new Tokens(file, true);
  return tokens.finish(template(tokens, { type: "text", start: 0, end: 0 }));
}

const ITEM_REQUIRED = "Argument or block definition required";
const ITEM_FORMS = 'Write an argument as `name = value`, or a block as `type "label" { … }`.';

function body(tokens: Tokens, open?: Token): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  while (!tokens.accept(open ? "}" : "end")) {
    if (tokens.accept("newline")) continue;
    if (open && tokens.at("end")) unclosed(tokens, open);
    const name = itemName(tokens);
    if (!tokens.at("=")) {
      blocks.push(block(tokens, name));
      endLine(tokens, "Missing newline after block definition");
      continue;
    }
    const item = attribute(tokens, name);
    endLine(tokens, tokens.at(",") ? "Unexpected comma after argument" : "Missing newline after argument");
    const earlier = attributes.get(item.name);
    if (!earlier) attributes.set(item.name, item);
    else {
      const { line } = positionAt(tokens.file, earlier.span.start);
      tokens.report(name, "Attribute redefined", `"${item.name}" is already set on line ${line}. Keep one of the two.`);
    }
  }
  return { attributes, blocks, span: tokens.since(open ?? { start: 0, end: 0 }) };
}

function unclosed(tokens: Tokens, open: Token): never {
  tokens.fail(open, "Unclosed configuration block", 'The file ends before the "}" that closes this block.');
}

function itemName(tokens: Tokens): Token {
  if (tokens.at("open-quote")) tokens.fail(tokens.peek(), "Invalid argument name", "Write the name without quotes.");
  const isComment = tokens.file.text.startsWith("/*", tokens.peek().start);
  const name = tokens.expect("name", ITEM_REQUIRED, isComment ? 'This comment has no closing "*/".' : ITEM_FORMS);
  const { type } = tokens.peek();
  if (type !== "=" && type !== "{" && type !== "name" && type !== "open-quote")
    tokens.fail(name, ITEM_REQUIRED, ITEM_FORMS);
  return name;
}

function endLine(tokens: Tokens, summary: string): void {
  if (!tokens.at("end"))
    tokens.expect("newline", summary, "Each argument and each block ends its line, with no separator.");
}

function attribute(tokens: Tokens, name: Token): Attribute {
  tokens.read();
  const value = expression(tokens);
  return { name: tokens.text(name), nameSpan: tokens.span(name), value, span: tokens.since(name) };
}

function block(tokens: Tokens, type: Token): Block {
  const labels: Label[] = [];
  while (tokens.at("name") || tokens.at("open-quote")) labels.push(label(tokens));
  const header = tokens.since(type);
  const detail = 'A block\'s type and labels are followed by "{" on the same line, with no "=".';
  const open = tokens.expect("{", "Invalid block definition", detail);
  const isOneLine = !tokens.at("newline") && !tokens.at("}") && !tokens.at("end");
  const content = tokens.nested(() => (isOneLine ? oneLineBody(tokens, open) : body(tokens, open)));
  return { type: tokens.text(type), labels, body: content, header, span: tokens.since(type) };
}

function label(tokens: Tokens): Label {
  const first = tokens.read();
  if (first.type === "name") return { text: tokens.text(first), span: tokens.span(first) };
  const plain = tokens.acceptRestOfString();
  if (plain !== undefined) return { text: plain, span: tokens.since(first) };
  const content = tokens.accept("text");
  if (tokens.at("${") || tokens.at("%{")) {
    tokens.fail(
      tokens.peek(),
      "Invalid string literal",
      "A label is fixed text, so it cannot hold a template sequence.",
    );
  }
  tokens.expect(
    "close-quote",
    tokens.at("end") ? "Unterminated string literal" : "Invalid string literal",
    "This label has no closing quote.",
  );
  return { text: content ? unescapeQuoted(tokens, content) : "", span: tokens.since(first) };
}

function oneLineBody(tokens: Tokens, open: Token): Body {
  const detail = "A block on one line holds a single argument and closes on that line. Spread it over several lines.";
  if (!tokens.at("name")) tokens.fail(tokens.peek(), ITEM_REQUIRED, ITEM_FORMS);
  const name = itemName(tokens);
  if (!tokens.at("=")) tokens.fail(name, "Argument definition required", detail);
  const item = attribute(tokens, name);
  if (tokens.at("end")) unclosed(tokens, open);
  tokens.expect("}", "Invalid single-argument block definition", detail);
  return { attributes: new Map([[item.name, item]]), blocks: [], span: tokens.since(open) };
}
