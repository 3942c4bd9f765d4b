import { type Problem, ProviderError } from "@/lib/engine/provider";
import { isKnown } from "@/lib/values/compare";
import { toJsNumber } from "@/lib/values/number";
import type { Path, Value } from "@/lib/values/value";
import { type Complaint, type Field, type Fields, isBlock } from "./fields";
import { attribute, itemsOf, toPlain } from "./plain";
import { isUnset } from "./planning";

/** Fails a provider call. `path` points the error at an argument. */
export function failCall(summary: string, detail: string, path?: Path): never {
  throw new ProviderError([{ severity: "error", summary, detail, path }]);
}

export const invalid = (detail: string): Complaint => ({ summary: "Invalid Attribute Value", detail });

export const atLeast =
  (minimum: number) =>
  (value: number): Complaint | undefined =>
    value < minimum ? invalid(`The value must be at least ${minimum}.`) : undefined;

export const oneOf =
  (...choices: string[]) =>
  (value: string): Complaint | undefined =>
    choices.includes(value) ? undefined : invalid(`The value must be one of: ${choices.join(", ")}.`);

export const matching =
  (pattern: RegExp, expected: string) =>
  (value: string): Complaint | undefined =>
    pattern.test(value)
      ? undefined
      : { summary: "Invalid Attribute Value Match", detail: `The value must be ${expected}.` };

export const badCombination = (detail: string): Complaint => ({ summary: "Invalid Attribute Combination", detail });

function complain(field: Field, value: Value, siblings: Fields, config: Value): Complaint | undefined {
  if (!isKnown(value)) return undefined;
  const rival = field.conflictsWith?.find((name) => {
    const other = attribute(config, name);
    return other && isKnown(other) && !isUnset(siblings[name], other);
  });
  if (rival)
    return { summary: "Conflicting configuration arguments", detail: `This cannot be set together with "${rival}".` };
  // No built-in provider has a fractional argument.
  if (value.kind === "number" && fieldIsNumber(field) && !Number.isInteger(toJsNumber(value.value))) {
    return invalid("The value must be a whole number.");
  }
  return field.validate?.(toPlain(value) as never);
}

const fieldIsNumber = (field: Field): boolean => !isBlock(field) && field.type.kind === "number";

function validateField(fields: Fields, config: Value, name: string, value: Value, parent: Path): Problem[] {
  const field = fields[name];
  const complaint = complain(field, value, fields, config);
  const own: Problem[] = complaint
    ? [{ severity: "error", ...complaint, detail: `${name}: ${complaint.detail}`, path: [...parent, name] }]
    : [];
  if (!isBlock(field)) return own;
  if (field.nesting === "single") return own.concat(validateFields(field.fields, value, [...parent, name]));
  return own.concat(itemsOf(value).flatMap((block, at) => validateFields(field.fields, block, [...parent, name, at])));
}

/** Checks what the types cannot. Unknown values pass now, and are checked again once they are known. */
export function validateFields(fields: Fields, config: Value, parent: Path = []): Problem[] {
  const problems: Problem[] = [];
  for (const name in fields) {
    const value = attribute(config, name);
    if (value && !isUnset(fields[name], value)) problems.push(...validateField(fields, config, name, value, parent));
  }
  return problems;
}
