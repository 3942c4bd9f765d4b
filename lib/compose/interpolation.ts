export type Operator = "" | ":-" | "-" | ":?" | "?" | ":+" | "+";
export type Reference = Readonly<{
  name: string;
  operator: Operator;
  operand: string;
  isNested: boolean;
  /** A name with no value in `environment`, which tells unset from empty. */
  isBare?: boolean;
}>;

const MAX_DEPTH = 20;

/** Replaces each `$NAME` and `${NAME…}` with what `replace` gives, innermost first, and `$$` with `$`. */
export function interpolate(
  text: string,
  replace: (reference: Reference) => string,
  fail: (problem: string) => never,
): string {
  const start = /\$(?:([a-z_]\w*)|\{([a-z_]\w*)(\}|:?[-?+])|([${]))/iy;
  const refuse = (): never => fail("Write ${NAME} or ${NAME:-default}, or $$ for a dollar sign.");
  let at = 0;
  function read(depth: number): string {
    if (depth > MAX_DEPTH) refuse();
    let [result, braces] = ["", 0];
    while (at < text.length) {
      start.lastIndex = at;
      const match = text[at] === "$" && start.exec(text);
      if (!match) {
        const character = text[at++];
        if (character === "{") braces++;
        if (character === "}" && depth > 0 && braces-- === 0) return result;
        result += character;
        continue;
      }
      const [whole, bare, braced, ending = "}", other] = match;
      at += whole.length;
      if (other) result += other === "$" ? "$" : refuse();
      else {
        const [operator, operand] = ending === "}" ? ["" as const, ""] : [ending as Operator, read(depth + 1)];
        result += replace({ name: bare ?? braced, operator, operand, isNested: depth > 0 });
      }
    }
    return depth > 0 ? refuse() : result;
  }
  return text.includes("$") ? read(0) : text;
}

/** What a reference comes to. A required variable that has no value comes to nothing. */
export function substitute(value: string | undefined, operator: Operator, operand: string): string {
  const isSet = operator.startsWith(":") ? !!value : value !== undefined;
  if (operator.endsWith("-")) return isSet ? value! : operand;
  if (operator.endsWith("+")) return isSet ? operand : "";
  return value ?? "";
}
