import { type Diagnostic, error } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { isConcealed } from "@/lib/values/flags";
import type { Type } from "@/lib/values/type";
import { type Flags, unknown, type Value } from "@/lib/values/value";
import type { Scope } from "./scope";

/** The working state of one evaluation. */
export type Context = Readonly<{
  scope: Scope;
  problems: Diagnostic[];
  /** `secretsRead` counts the concealed values that were looked at, since a failure tells something of them. */
  work: { steps: number; secretsRead: number };
  /** The innermost loop variable. */
  binding?: Binding;
  /** Set while `templatefile` or `templatestring` renders. */
  template?: "file" | "string";
  /** Inside a loop or a function that works on something concealed, whose parts bear no flag there. */
  concealed: boolean;
}>;

export type Binding = Readonly<{ name: string; value: Value; outer?: Binding }>;

/** `bind` runs at each step of a loop, where a spread would double the time. */
export function bind(
  { scope, problems, work, binding, template, concealed }: Context,
  name: string,
  value: Value,
): Context {
  return { scope, problems, work, binding: { name, value, outer: binding }, template, concealed };
}

/** A failed expression stands as an unknown: even in the branch of a conditional that is not taken, its type counts. */
export function report(context: Context, span: Span, summary: string, detail: string, type?: Type): Value {
  context.problems.push(error(span, summary, detail));
  return unknown(type);
}

export type Outcome = Readonly<{ value: Value; problems: readonly Diagnostic[] }>;

/** Holds back the problems of what it runs, for the caller to pass on with `accept` or to drop. */
export function attempt(context: Context, run: () => Value): Outcome {
  const before = context.problems.length;
  const value = run();
  return { value, problems: context.problems.splice(before) };
}

export function accept(context: Context, { value, problems }: Outcome): Value {
  for (const problem of problems) context.problems.push(problem);
  return value;
}

/** The context for work on the parts of a value with these flags. */
export const within = (context: Context, flags: Flags): Context =>
  isConcealed(flags) ? { ...context, concealed: true } : context;
