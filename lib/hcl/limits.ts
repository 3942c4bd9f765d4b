import { DiagnosticError, error } from "./diagnostic";
import type { Span } from "./source";

/** Far above real use: they turn a stack overflow, a hang or exhausted memory into a refusal. */
const limits = {
  nesting: { most: 256, of: "levels of nesting" },
  chain: { most: 1_000, of: "operators and steps in one chain" },
  elements: { most: 1_000_000, of: "elements in one collection" },
  parts: { most: 10_000_000, of: "parts in one value, at all depths together" },
  characters: { most: 64_000_000, of: "characters in one string" },
  steps: { most: 10_000_000, of: "loop steps in one expression" },
  digits: { most: 10_000, of: "digits in one number" },
  bcryptCost: { most: 16, of: "as the cost of bcrypt" },
  moduleDepth: { most: 64, of: "modules that call one another" },
  moduleCalls: { most: 10_000, of: "module blocks, counting those of a module once for each call to it" },
  instances: { most: 200_000, of: "instances of resources and modules" },
  dependencies: { most: 10_000_000, of: "dependencies in state, counting indirect ones and each instance's" },
} as const;

/** `try` and `can` let this through: falling back would give a value that Terraform does not. */
export class LimitError extends DiagnosticError {}

export function checkLimit(name: keyof typeof limits, amount: number, span?: Span): void {
  const { most, of } = limits[name];
  if (amount <= most) return;
  const detail = `Plandock allows at most ${most.toLocaleString("en-US")} ${of}.`;
  throw new LimitError([error(span, "Limit exceeded", detail)]);
}
