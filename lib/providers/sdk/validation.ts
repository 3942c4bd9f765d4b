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

/** Checks what the types cannot. Unknown values pass now, and are checked again once they are known. */
export function validateFields(fields: Fields, config: Value, parent: Path = []): Problem[] {
  const problems: Problem[] = [];
  for (const name in fields) {
    const field = fields[name];
    const value = attribute(config, name);
    if (!value || isUnset(field, value)) continue;
    const path = [...parent, name];
    const complaint = complain(field, value, fields, config);
    if (complaint) problems.push({ severity: "error", ...complaint, detail: `${name}: ${complaint.detail}`, path });
    if (!isBlock(field)) continue;
    if (field.nesting === "single") problems.push(...validateFields(field.fields, value, path));
    itemsOf(value).forEach((block, at) => problems.push(...validateFields(field.fields, block, [...path, at])));
  }
  return problems;
}
