import { z } from "zod";

type Issue = z.core.$ZodRawIssue;

const TYPES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Readonly<Record<string, string>> = {
  email: "an email address, such as ana@example.com",
  url: "an address, such as https://example.com/hook",
  date: "a date, such as 2026-01-31",
  datetime: "a time, such as 2026-01-31T12:00:00Z",
  uuid: "an id",
};

function bound(origin: string, side: string, limit: number | bigint): string {
  const amount = `${side} ${limit.toLocaleString("en")}`;
  const unit = { string: "character", array: "item" }[origin];
  return unit ? `must have ${amount} ${unit}${limit === 1 ? "" : "s"}` : `must be ${amount}`;
}

function predicate(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${TYPES[issue.expected] ?? "of another type"}`;
    case "too_big":
      return bound(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "too_small":
      if (issue.minimum === 1 && ["string", "array"].includes(issue.origin)) return "must not be empty";
      return bound(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "invalid_value":
      return `must be ${new Intl.ListFormat("en", { type: "disjunction" }).format(issue.values.map(String))}`;
    case "invalid_format":
      return `must be ${FORMATS[issue.format] ?? "written in another form"}`;
    case "unrecognized_keys":
      return `cannot have ${issue.keys.join(", ")}`;
    default:
      return "is not valid";
  }
}

/** A sentence for each check whose schema has none. It never quotes the value, which may be a secret. */
export const inputMessage = (issue: Issue): string =>
  `${issue.path?.length ? `The field ${z.core.toDotPath(issue.path)}` : "The request"} ${predicate(issue)}.`;
