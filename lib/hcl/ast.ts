import type { Span } from "./source";

type Node<Kind extends string, Fields> = Readonly<{ kind: Kind; span: Span } & Fields>;

export type Body = Readonly<{ attributes: ReadonlyMap<string, Attribute>; blocks: readonly Block[]; span: Span }>;
export type Attribute = Readonly<{ name: string; nameSpan: Span; value: Expression; span: Span }>;
export type Label = Readonly<{ text: string; span: Span }>;
/** `header` covers the type and the labels, which is where an error about the whole block points. */
export type Block = Readonly<{ type: string; labels: readonly Label[]; body: Body; header: Span; span: Span }>;

export type UnaryOperator = "-" | "!";
export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export type Expression =
  | Node<"literal", { value: string | boolean | null }>
  | Node<"number", { text: string }>
  | Node<"template", { parts: readonly Expression[] }>
  | Node<"variable", { name: string }>
  | Node<"attribute", { object: Expression; name: string }>
  | Node<"index", { collection: Expression; key: Expression }>
  // `each` is evaluated once per element of `source`, with "splat-item" standing for that element.
  | Node<"splat", { source: Expression; each: Expression }>
  | Node<"splat-item", object>
  | Node<"call", { name: string; nameSpan: Span; args: readonly Expression[]; expandFinal: boolean }>
  | Node<"unary", { operator: UnaryOperator; operand: Expression }>
  | Node<"binary", { operator: BinaryOperator; left: Expression; right: Expression }>
  | Node<"conditional", { condition: Expression; whenTrue: Expression; whenFalse: Expression }>
  | Node<"parentheses", { inner: Expression }>
  | Node<"tuple", { items: readonly Expression[] }>
  // A bare name as a key is parsed as a string literal.
  | Node<"object", { entries: readonly Readonly<{ key: Expression; value: Expression }>[] }>
  | Node<"for", ForFields>
  // A `%{ for }` directive: the strings of a tuple, joined.
  | Node<"join", { items: Expression }>;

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
