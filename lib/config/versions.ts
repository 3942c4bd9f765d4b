import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { evaluateConstant } from "@/lib/language/evaluate";
import { toJson } from "@/lib/values/json";
import type { VersionPin } from "./module";
import type { Report } from "./report";

// Not npm's ranges: `~> 1.5` allows 1.9, `1.5` means exactly 1.5.0, and there is a `!=`.
const CLAUSE = /^\s*(=|!=|>=|<=|>|<|~>)?\s*v?(\d+(?:\.\d+){0,2})(?:[-+][\w.+-]+)?\s*$/;
const TERRAFORM_MINOR = 15;

export const UNSUPPORTED_VERSION = "Unsupported Terraform Core version";

type Version = readonly number[];

const parseVersion = (text: string): Version => text.split(".").map(Number);
const compare = (a: Version, b: Version): number =>
  [0, 1, 2].map((index) => (a[index] ?? 0) - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;

const operators: Readonly<Record<string, (version: Version, bound: Version) => boolean>> = {
  "=": (version, bound) => compare(version, bound) === 0,
  "!=": (version, bound) => compare(version, bound) !== 0,
  ">": (version, bound) => compare(version, bound) > 0,
  "<": (version, bound) => compare(version, bound) < 0,
  ">=": (version, bound) => compare(version, bound) >= 0,
  "<=": (version, bound) => compare(version, bound) <= 0,
  "~>": (version, bound) =>
    compare(version, bound) >= 0 && bound.slice(0, -1).every((part, index) => part === version[index]),
};

export function readPin(expression: Expression): VersionPin {
  const text = String(toJson(evaluateConstant(expression)));
  if (isConstraint(text)) return { text, span: expression.span };
  fail(expression.span, "Invalid version constraint", 'Write a constraint such as "~> 1.5" or ">= 1.2, < 2.0".');
}

export const isConstraint = (text: string): boolean => text.split(",").every((clause) => CLAUSE.test(clause));

export const admits = ({ text }: VersionPin, version: string): boolean =>
  text.split(",").every((clause) => {
    const [, operator = "=", bound] = CLAUSE.exec(clause)!;
    return operators[operator](parseVersion(version), parseVersion(bound));
  });

/** A pre-release, such as 2.0.0-beta1, is admitted only by a pin that names it. */
export function admitsRelease(pins: readonly VersionPin[], release: string): boolean {
  const [, version, label = ""] = /^v?([^-+]*)(-[^+]*)?/.exec(release)!;
  const named = pins
    .flatMap(({ text }) => text.split(","))
    .flatMap((clause) => /^\s*=?\s*v?[\d.]+(-[^+\s]*)/.exec(clause)?.[1] ?? []);
  return (label ? named.includes(label) : named.length === 0) && pins.every((pin) => admits(pin, version));
}

/** As a lock file has them. Terraform refuses any other spelling or order. */
export function normalizePins(pins: readonly VersionPin[]): string {
  const order = [">", ">=", "=", "~>", "<=", "<", "!="];
  const clauses = pins
    .flatMap(({ text }) => text.split(","))
    .map((clause) => {
      const [, operator = "=", bound] = CLAUSE.exec(clause)!;
      const parts = parseVersion(bound);
      const version = [...parts, 0, 0].slice(0, operator === "~>" && parts.length < 3 ? 2 : 3);
      const label = /[-+]\S+/.exec(clause)?.[0] ?? "";
      return {
        version,
        rank: order.indexOf(operator),
        text: `${operator === "=" ? "" : `${operator} `}${version.join(".")}${label}`,
      };
    });
  clauses.sort((a, b) => compare(a.version, b.version) || a.rank - b.rank || b.version.length - a.version.length);
  return [...new Set(clauses.map(({ text }) => text))].join(", ");
}

export function checkRequiredVersion(pin: VersionPin, report: Report): void {
  const admitsMinor = (minor: number): boolean =>
    Array.from({ length: 20 }).some((_, patch) => admits(pin, `1.${minor}.${patch}`));
  if (admitsMinor(TERRAFORM_MINOR)) return;
  const detail = `This module asks for Terraform ${pin.text}, and Plandock behaves as 1.${TERRAFORM_MINOR}.`;
  if (Array.from({ length: TERRAFORM_MINOR }).some((_, minor) => admitsMinor(minor))) {
    report.warn(pin.span, "Configuration written for an older Terraform", `${detail} It should work unchanged.`);
  } else report.error(pin.span, UNSUPPORTED_VERSION, `${detail} Widen required_version to use it.`);
}
