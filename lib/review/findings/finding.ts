import { groupBy } from "@/lib/collections/maps";

export type Move = Readonly<{ from: string; to: string }>;

export type Finding = Readonly<{
  /** `not-checked` is a warning that another check could not run; its message says which, and why. */
  code: string;
  severity: "error" | "danger" | "warning";
  /** An instance, or its block where the finding is about several. */
  address: string;
  message: string;
  location?: Readonly<{ file: string; line: number }>;
  /** A sentence, or for `rename` the `moved` blocks themselves. */
  fix: string;
  /** For `rename`: the moves that would keep the objects. */
  moves?: readonly Move[];
  /** For an `exposure` that publishes a port: its number, on the host where that is known. */
  port?: string;
  /** For `data-loss`: what is lost is in files that `upload` blocks write, so no snapshot is taken for it. */
  isUploaded?: boolean;
  /** With `isUploaded`: which of the container's uploaded files, by number, as a path may be secret. */
  uploads?: readonly number[];
  /** For `not-checked`: the codes of the checks that could not run. */
  skipped?: readonly string[];
  /** For `policy`: the rule's name. A rule about the whole run has an empty `address`. */
  rule?: string;
}>;

/** Approving such a plan takes an explicit acknowledgement. */
export const erasesData = (findings: readonly Finding[]): boolean => findings.some(({ code }) => code === "data-loss");

export const isDangerous = (findings: readonly Finding[]): boolean =>
  findings.some(({ severity }) => severity === "danger");

export const movedBlocks = (moves: readonly Move[]): string =>
  moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`).join("\n");

export const NOT_CHECKED = "not-checked";
export const POLICY = "policy";

/** The findings that say that the apply will fail. Approving past them takes an explicit acknowledgement. */
export const foreseenFailures = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ code, severity }) => severity === "error" && code !== POLICY);

const WORST_FIRST: readonly Finding["severity"][] = ["error", "danger", "warning"];

export const worstFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((one, other) => WORST_FIRST.indexOf(one.severity) - WORST_FIRST.indexOf(other.severity));

/**
 * Gives a function that picks, from later findings, the kinds that there are now more of. They are counted and not compared,
 * since a message may hold a size, or name a value that was unknown. Each kind of problem has its own fix, and each
 * uploaded file is a kind of its own.
 */
export function newSince(seen: readonly Finding[]): (findings: readonly Finding[]) => Finding[] {
  const byKind = (findings: readonly Finding[]): Map<string, { finding: Finding }[]> =>
    groupBy(
      findings.flatMap((finding) => (finding.uploads ?? [0]).map((upload) => ({ finding, upload }))),
      ({ finding: { code, address, fix }, upload }) => JSON.stringify([code, address, fix, upload]),
    );
  const before = byKind(seen);
  return (findings) => {
    const more = [...byKind(findings)].filter(([kind, alike]) => alike.length > (before.get(kind)?.length ?? 0));
    const fresh = new Set(more.flatMap(([, alike]) => alike.map(({ finding }) => finding)));
    return [...fresh].filter(({ code }) => code !== NOT_CHECKED);
  };
}
