import { DiagnosticError, error, fail } from "./diagnostic";
import type { Span } from "./source";

type Limit = { most: number; readonly of: string; readonly setting?: string };

/** Far above real use: they turn a stack overflow, a hang or exhausted memory into a refusal. */
const limits = {
  nesting: { most: 256, of: "levels of nesting" },
  chain: { most: 1_000, of: "operators and steps in one chain" },
  elements: { most: 1_000_000, of: "elements in one collection", setting: "PLANDOCK_MAX_ELEMENTS" },
  parts: { most: 10_000_000, of: "parts in one value, at all depths together", setting: "PLANDOCK_MAX_PARTS" },
  characters: { most: 64_000_000, of: "characters in one string", setting: "PLANDOCK_MAX_CHARACTERS" },
  attribute: { most: 8_000_000, of: "characters in one attribute or output", setting: "PLANDOCK_MAX_VALUE_CHARACTERS" },
  log: { most: 1_000_000, of: "bytes of a container's log", setting: "PLANDOCK_MAX_LOG_BYTES" },
  steps: { most: 5_000_000, of: "loop steps in one expression", setting: "PLANDOCK_MAX_STEPS" },
  digits: { most: 10_000, of: "digits in one number" },
  bcryptCost: { most: 16, of: "as the cost of bcrypt" },
  moduleDepth: { most: 64, of: "modules that call one another" },
  moduleCalls: {
    most: 10_000,
    of: "module blocks, counting those of a module once for each call to it",
    setting: "PLANDOCK_MAX_MODULE_CALLS",
  },
  instances: { most: 200_000, of: "instances of resources and modules", setting: "PLANDOCK_MAX_INSTANCES" },
  dependencies: {
    most: 10_000_000,
    of: "dependencies in state, counting indirect ones and each instance's",
    setting: "PLANDOCK_MAX_DEPENDENCIES",
  },
} satisfies Record<string, Limit>;

const all: readonly Limit[] = Object.values(limits);

/** The environment variables that move a limit. The others guard the stack, or are fixed by a format. */
export const limitSettings = all.flatMap(({ setting }) => setting ?? []);

export function adjustLimits(settings: Readonly<Record<string, string | number | undefined>>): void {
  for (const limit of all) {
    const value = limit.setting && settings[limit.setting];
    if (!value) continue;
    if (!/^[1-9]\d*$/.test(String(value)))
      fail(undefined, "Invalid setting", `${limit.setting} must be a whole number.`);
    limit.most = Number(value);
  }
}

/** `try` and `can` let this through: falling back would give a value that Terraform does not. */
export class LimitError extends DiagnosticError {}

export const limitOf = (name: keyof typeof limits): number => limits[name].most;

export function describeLimit(name: keyof typeof limits): string {
  const { most, of, setting }: Limit = limits[name];
  return `Plandock allows at most ${most.toLocaleString("en-US")} ${of}.${setting ? ` ${setting} sets this limit.` : ""}`;
}

export const isWithinLimit = (name: keyof typeof limits, amount: number): boolean => amount <= limits[name].most;

export function checkLimit(name: keyof typeof limits, amount: number, span?: Span): void {
  if (!isWithinLimit(name, amount)) throw new LimitError([error(span, "Limit exceeded", describeLimit(name))]);
}
