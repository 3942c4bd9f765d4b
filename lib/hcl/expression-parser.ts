import type { BinaryOperator, Expression } from "./ast";
import type { Token, TokenType } from "./lexer";
import { template } from "./template-parser";
import type { Tokens } from "./tokens";

const levels: readonly (readonly BinaryOperator[])[] = [
  ["||"],
  ["&&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "/", "%"],
];
const precedence = new Map<TokenType, number>(
  levels.flatMap((operators, level) => operators.map((operator) => [operator, level] as const)),
);
const keywords = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function expression(tokens: Tokens): Expression {
  const condition = tokens.apart(binary);
  if (!tokens.accept("?")) return condition;
  const whenTrue = tokens.nested(expression);
  tokens.expect(":", "Missing false expression in conditional", "Write a conditional as `test ? one : other`.");
  const whenFalse = tokens.nested(expression);
  return { kind: "conditional", condition, whenTrue, whenFalse, span: tokens.since(condition.span) };
}

function binary(tokens: Tokens, lowest = 0): Expression {
  let left = tokens.nested(operand);
  for (;;) {
    const level = precedence.get(tokens.peek().type);
    if (level === undefined || level < lowest) return left;
    const operator = tokens.read().type as BinaryOperator;
    const right = tokens.apart(() => binary(tokens, level + 1));
    tokens.lengthen();
    left = { kind: "binary", operator, left, right, span: tokens.since(left.span) };
  }
}

const operand = (tokens: Tokens): Expression => steps(tokens, term(tokens));

/** Attribute, index and splat steps. */
function steps(tokens: Tokens, start: Expression): Expression {
  let result = start;
  for (;;) {
    const { type } = tokens.peek();
    if (type !== "." && type !== "[") return result;
    tokens.read();
    result = (type === "[" ? bracketStep : tokens.at("*") ? attributeSplat : dotStep)(tokens, result);
    tokens.lengthen();
  }
}

function dotStep(tokens: Tokens, object: Expression): Expression {
  const digits = tokens.accept("number");
  if (!digits) {
    const name = tokens.text(tokens.expect("name", "Invalid attribute name", 'A name must follow the ".".'));
    return { kind: "attribute", object, name, span: tokens.since(object.span) };
  }
  if (tokens.text(digits).includes(".")) {
    tokens.report(digits, "Invalid legacy index syntax", "Write one index after another with brackets, as in [0][1].");
  }
  return { kind: "index", collection: object, key: numeral(tokens, digits), span: tokens.since(object.span) };
}

/** The older `.*` covers only the dotted steps after it. */
function attributeSplat(tokens: Tokens, source: Expression): Expression {
  let each: Expression = { kind: "splat-item", span: tokens.span(tokens.read()) };
  while (tokens.accept(".")) {
    if (tokens.at("*"))
      tokens.fail(tokens.peek(), "Nested splat expression not allowed", 'Use "[*]" in place of ".*".');
    each = dotStep(tokens, each);
    tokens.lengthen();
  }
  return { kind: "splat", source, each, span: tokens.since(source.span) };
}

function bracketStep(tokens: Tokens, source: Expression): Expression {
  const star = tokens.accept("*");
  if (star) {
    tokens.expect("]", "Missing close bracket on splat index", 'Write a splat as "[*]".');
    const each = tokens.nested(() => steps(tokens, { kind: "splat-item", span: tokens.span(star) }));
    return { kind: "splat", source, each, span: tokens.since(source.span) };
  }
  return tokens.withNewlines(false, () => {
    const key = expression(tokens);
    tokens.expect("]", "Missing close bracket on index", 'The index needs a closing "]".');
    return { kind: "index", collection: source, key, span: tokens.since(source.span) };
  });
}

function term(tokens: Tokens): Expression {
  const first = tokens.read();
  switch (first.type) {
    case "number":
      return numeral(tokens, first);
    case "name":
      return word(tokens, first);
    case "open-quote":
    case "open-heredoc":
      return template(tokens, first);
    case "-":
    case "!":
      return { kind: "unary", operator: first.type, operand: tokens.nested(operand), span: tokens.since(first) };
    case "(":
      return tokens.withNewlines(false, parentheses, first);
    case "[":
    case "{":
      return tokens.withNewlines(false, collection, first);
    case "end":
      return tokens.fail(first, "Missing expression", "The text ends where a value is needed.");
    default:
      return tokens.fail(
        first,
        "Invalid expression",
        "A value is needed here, such as a string, a number or a reference.",
      );
  }
}

function word(tokens: Tokens, first: Token): Expression {
  const { type } = tokens.peek();
  if (type === "(" || type === "::") return call(tokens, first);
  const name = tokens.text(first);
  const span = tokens.span(first);
  const value = keywords.get(name);
  return value === undefined ? { kind: "variable", name, span } : { kind: "literal", value, span };
}

function parentheses(tokens: Tokens, open: Token): Expression {
  const inner = expression(tokens);
  tokens.expect(")", "Unbalanced parentheses", 'A closing ")" is needed here.');
  return { kind: "parentheses", inner, span: tokens.since(open) };
}

function collection(tokens: Tokens, open: Token): Expression {
  if (tokens.atWord("for")) return loop(tokens, open);
  return open.type === "[" ? tuple(tokens, open) : tokens.withNewlines(true, object, open);
}

function numeral(tokens: Tokens, token: Token): Expression {
  const text = tokens.text(token);
  if (!/^\d+(?:\.\d*)?(?:[eE][+-]?\d+)?$/.test(text)) {
    tokens.report(token, "Invalid number literal", "This is not a number. A version or an address needs quotes.");
  }
  return { kind: "number", text, span: tokens.span(token) };
}

function call(tokens: Tokens, first: Token): Expression {
  let name = tokens.text(first);
  while (tokens.accept("::")) {
    name += `::${tokens.text(tokens.expect("name", "Missing function name", 'A name must follow the "::".'))}`;
  }
  const nameSpan = tokens.since(first);
  tokens.expect("(", "Missing open parenthesis", "A function's name is followed by its arguments in parentheses.");
  return tokens.withNewlines(false, () => {
    const args: Expression[] = [];
    let expandFinal = false;
    while (!expandFinal && !tokens.at(")")) {
      args.push(expression(tokens));
      expandFinal = tokens.accept("...") !== undefined;
      if (expandFinal || tokens.at(")")) break;
      if (tokens.at("end")) tokens.fail(nameSpan, "Unterminated function call", 'This call has no closing ")".');
      tokens.expect(",", "Missing argument separator", 'A "," or the closing ")" is needed here.');
    }
    tokens.expect(")", "Missing closing parenthesis", 'Only the last argument can be expanded with "...".');
    return { kind: "call", name, nameSpan, args, expandFinal, span: tokens.since(first) };
  });
}

function tuple(tokens: Tokens, open: Token): Expression {
  const items: Expression[] = [];
  while (!tokens.accept("]")) {
    items.push(expression(tokens));
    if (tokens.at("end"))
      tokens.fail(open, "Unterminated tuple constructor expression", 'This "[" has no closing "]".');
    if (!tokens.at("]"))
      tokens.expect(",", "Missing item separator", 'A "," or the closing "]" is needed before this.');
  }
  return { kind: "tuple", items, span: tokens.since(open) };
}

function object(tokens: Tokens, open: Token): Expression {
  const entries: { key: Expression; value: Expression }[] = [];
  const requireMore = (): void => {
    if (tokens.at("end"))
      tokens.fail(open, "Unterminated object constructor expression", 'This "{" has no closing "}".');
  };
  while (!tokens.accept("}")) {
    if (tokens.accept("newline")) continue;
    const key = objectKey(tokens);
    requireMore();
    if (!tokens.accept(":")) {
      const summary =
        tokens.at("newline") || tokens.at(",") ? "Missing attribute value" : "Missing key/value separator";
      tokens.expect(
        "=",
        summary,
        "Write each entry as `key = value`, with quotes around a key that is not a plain name.",
      );
    }
    entries.push({ key, value: expression(tokens) });
    requireMore();
    if (tokens.at("}") || tokens.accept("newline")) continue;
    tokens.expect(",", "Missing attribute separator", 'A new line, a "," or the closing "}" is needed before this.');
  }
  return { kind: "object", entries, span: tokens.since(open) };
}

function objectKey(tokens: Tokens): Expression {
  const isBare = tokens.at("name");
  const key = expression(tokens);
  const isWord = isBare && (key.kind === "variable" || key.kind === "literal");
  return isWord ? { kind: "literal", value: tokens.text(key.span), span: key.span } : key;
}

type LoopHeader = Readonly<{ keyName?: string; valueName: string; collection: Expression }>;

/** What follows the word `for`, in an expression or in a template. */
export function loopHeader(tokens: Tokens, summary: string): LoopHeader {
  const detail = "A loop starts with `for item in collection` or `for key, item in collection`.";
  const first = tokens.text(tokens.expect("name", summary, detail));
  const second = tokens.accept(",") && tokens.text(tokens.expect("name", summary, detail));
  if (!tokens.atWord("in")) tokens.fail(tokens.peek(), summary, detail);
  tokens.read();
  return { keyName: second && first, valueName: second ?? first, collection: expression(tokens) };
}

function loop(tokens: Tokens, open: Token): Expression {
  const summary = "Invalid 'for' expression";
  const makesObject = open.type === "{";
  const detail = makesObject
    ? "Write this as `{ for item in collection : key => value }`, optionally with `if condition` at the end."
    : "Write this as `[for item in collection : value]`, optionally with `if condition` at the end.";
  tokens.read();
  const header = loopHeader(tokens, summary);
  tokens.expect(":", summary, detail);
  const first = expression(tokens);
  const second = tokens.accept("=>") && expression(tokens);
  const grouped = tokens.accept("...") !== undefined;
  const condition = tokens.atWord("if") && tokens.read() ? expression(tokens) : undefined;
  tokens.expect(makesObject ? "}" : "]", summary, detail);
  if (makesObject ? !second : second || grouped) tokens.report(first.span, summary, detail);
  return {
    kind: "for",
    ...header,
    key: second && first,
    value: second ?? first,
    condition,
    grouped,
    span: tokens.since(open),
  };
}
