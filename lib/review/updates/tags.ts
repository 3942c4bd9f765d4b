// Which tags are later versions of the one in use.

export type Step = "patch" | "minor" | "major";

/** `1.27-alpine` has the version `1.27` and the suffix `-alpine`. */
type Pattern = Readonly<{ prefix: string; version: string; suffix: string }>;

const PRERELEASE = /(^|[^a-z])(alpha|beta|rc|pre|preview|dev|nightly|snapshot|canary)([^a-z]|$)/i;

/** A short commit id can be all digits, or start with some. A date has eight. */
const COMMIT = /(^|[-_])(?!20\d{6}$)[\da-f]{7,}$/;

export function patternOf(tag: string): Pattern | undefined {
  const [, prefix, version, suffix] = /^(\D*)(\d+(?:\.\d+)*)(.*)$/.exec(tag) ?? [];
  return version && !COMMIT.test(tag) && !PRERELEASE.test(tag) ? { prefix, version, suffix } : undefined;
}

const numbersOf = ({ version }: Pattern): bigint[] => version.split(".").map(BigInt);

/** How far `to` is past `from`, if it is, and is written the same way. */
function stepBetween(from: Pattern, to: Pattern): Step | undefined {
  const [old, now] = [numbersOf(from), numbersOf(to)];
  if (from.prefix !== to.prefix || from.suffix !== to.suffix || old.length !== now.length) return undefined;
  // Alpine has dates beside its versions, and 20250108 is no successor of 3.
  if (String(now[0]).length > String(old[0]).length + 1) return undefined;
  const at = now.findIndex((number, index) => number !== old[index]);
  return at >= 0 && now[at] > old[at] ? ((["major", "minor"] as const)[at] ?? "patch") : undefined;
}

/** The newest tag for each size of step. */
export function newerTags(tag: string, offered: readonly string[]): Map<Step, string> {
  const current = patternOf(tag);
  const newest = new Map<Step, string>();
  for (const other of current ? offered : []) {
    const pattern = patternOf(other);
    const step = pattern && stepBetween(current!, pattern);
    if (step && (!newest.has(step) || stepBetween(patternOf(newest.get(step)!)!, pattern))) newest.set(step, other);
  }
  return newest;
}
