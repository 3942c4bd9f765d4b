import type { VersionPin } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";

// Not npm's ranges: `~> 1.5` allows 1.9, `1.5` means exactly 1.5.0, and there is a `!=`.
const CLAUSE = /^\s*(=|!=|>=|<=|>|<|~>)?\s*v?(\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?)\s*$/;
const TERRAFORM_MINOR = 15;

/** Terraform reads a provider's constraints with one library, and a module's and its own with another. */
export type Pin = Pick<VersionPin, "text">;

export type Versioned = "provider" | "module" | "terraform";

/** `parts` are as many as were written. `label` is a pre-release's, such as beta1. */
type Version = Readonly<{ parts: readonly number[]; label?: string }>;
type Clause = Readonly<{ operator: string; bound: Version; suffix: string }>;

function parseVersion(text: string): Version {
  const [, parts, label] = /^v?([^-+]*)(?:-([^+]*))?/.exec(text)!;
  return { parts: parts.split(".").map(Number), label };
}

const clausesOf = (pins: readonly Pin[]): Clause[] =>
  pins
    .flatMap(({ text }) => text.split(","))
    .map((clause) => {
      const [, operator = "=", bound] = CLAUSE.exec(clause)!;
      return { operator, bound: parseVersion(bound), suffix: /[-+].*/.exec(bound)?.[0] ?? "" };
    });

const compareParts = (a: Version["parts"], b: Version["parts"]): number =>
  [0, 1, 2].map((index) => (a[index] ?? 0) - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;

/** A pre-release comes before its release. */
const compare = (a: Version, b: Version): number =>
  compareParts(a.parts, b.parts) ||
  (a.label && b.label ? a.label.localeCompare(b.label, "en", { numeric: true }) : Number(!a.label) - Number(!b.label));

/** `~>` lets the last part that is written rise. For a provider `~> 5` means `~> 5.0`; elsewhere it admits 6 too. */
function isCompatible(version: Version, bound: Version, subject: Versioned): boolean {
  if (subject === "module" && bound.label) return false;
  const fixed = bound.parts.slice(0, Math.max(bound.parts.length - 1, subject === "provider" ? 1 : 0));
  return compare(version, bound) >= 0 && fixed.every((part, index) => part === version.parts[index]);
}

const operators: Readonly<Record<string, typeof isCompatible>> = {
  "=": (version, bound) => compare(version, bound) === 0,
  "!=": (version, bound) => compare(version, bound) !== 0,
  ">": (version, bound) => compare(version, bound) > 0,
  "<": (version, bound) => compare(version, bound) < 0,
  ">=": (version, bound) => compare(version, bound) >= 0,
  "<=": (version, bound) => compare(version, bound) <= 0,
  "~>": isCompatible,
};

export const isConstraint = (text: string): boolean => text.split(",").every((clause) => CLAUSE.test(clause));

/** A pre-release, such as 2.0.0-beta1, is admitted only by a pin that names it: for a module, with no other clause. */
export function admits(subject: Versioned, pins: readonly Pin[], release: string): boolean {
  const [version, clauses] = [parseVersion(release), clausesOf(pins)];
  const isNamed = clauses.some(({ operator }) => operator === "=") && (subject === "provider" || clauses.length === 1);
  if (version.label && !isNamed) return false;
  return clauses.every(({ operator, bound }) => operators[operator](version, bound, subject));
}

/** As a lock file has them. Terraform refuses any other spelling or order. */
export function normalizePins(pins: readonly VersionPin[]): string {
  const order = [">", ">=", "=", "~>", "<=", "<", "!="];
  const clauses = clausesOf(pins).map(({ operator, bound: { parts }, suffix }) => {
    const version = [...parts, 0, 0].slice(0, operator === "~>" && parts.length < 3 ? 2 : 3);
    return {
      version,
      rank: order.indexOf(operator),
      text: `${operator === "=" ? "" : `${operator} `}${version.join(".")}${suffix}`,
    };
  });
  clauses.sort((a, b) => compareParts(a.version, b.version) || a.rank - b.rank || b.version.length - a.version.length);
  return [...new Set(clauses.map(({ text }) => text))].join(", ");
}

export function checkRequiredVersion(pin: VersionPin, report: Report): void {
  const admitsMinor = (minor: number): boolean =>
    Array.from({ length: 20 }).some((_, patch) => admits("terraform", [pin], `1.${minor}.${patch}`));
  if (admitsMinor(TERRAFORM_MINOR)) return;
  const detail = `This module asks for Terraform ${pin.text}, and Plandock behaves as 1.${TERRAFORM_MINOR}.`;
  if (Array.from({ length: TERRAFORM_MINOR }).some((_, minor) => admitsMinor(minor))) {
    report.warn(pin.span, "Configuration written for an older Terraform", `${detail} It should work unchanged.`);
  } else
    report.error(
      pin.span,
      "Unsupported Terraform Core version",
      `${detail} Widen required_version to use it.`,
      "unsupported-version",
    );
}
