import type { Span } from "./source";

type Tagged<Kind extends string, Fields> = Readonly<{ kind: Kind; span: Span } & Fields>;

export type Body = Readonly<{ attributes: ReadonlyMap<string, Attribute>; blocks: readonly Block[]; span: Span }>;
export type Attribute = Readonly<{ name: string; nameSpan: Span; value: Expression; span: Span }>;
export type Label = Readonly<{ text: string; span: Span }>;
/** `header` covers the type and the labels, which is where an error about the whole block points. */
export type Block = Readonly<{ type: string; labels: readonly Label[]; body: Body; header: Span; span: Span }>;

export type UnaryOperator = "-" | "!";
export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export type Expression =
  | Tagged<"literal", { value: string | boolean | null }>
  | Tagged<"number", { text: string }>
  // Always gives a string. `"text"` alone is a literal, and `"${x}"` alone is x in "parentheses".
  | Tagged<"template", { parts: readonly Expression[] }>
  | Tagged<"variable", { name: string }>
  | Tagged<"attribute", { object: Expression; name: string }>
  | Tagged<"index", { collection: Expression; key: Expression }>
  // `each` is evaluated once per element of `source`, with "splat-item" standing for that element.
  | Tagged<"splat", { source: Expression; each: Expression }>
  | Tagged<"splat-item", object>
  | Tagged<"call", { name: string; nameSpan: Span; args: readonly Expression[]; expandFinal: boolean }>
  | Tagged<"unary", { operator: UnaryOperator; operand: Expression }>
  | Tagged<"binary", { operator: BinaryOperator; left: Expression; right: Expression }>
  | Tagged<"conditional", { condition: Expression; whenTrue: Expression; whenFalse: Expression }>
  | Tagged<"parentheses", { inner: Expression }>
  | Tagged<"tuple", { items: readonly Expression[] }>
  // A bare name as a key is parsed as a string literal.
  | Tagged<"object", { entries: readonly Readonly<{ key: Expression; value: Expression }>[] }>
  | Tagged<"for", ForFields>
  // A `%{ for }` directive: the strings of a tuple, joined.
  | Tagged<"join", { items: Expression }>;

export type Node<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

type ForFields = {
  keyName?: string;
  valueName: string;
  collection: Expression;
  /** Present when the result is an object. */
  key?: Expression;
  value: Expression;
  condition?: Expression;
  grouped: boolean;
};
