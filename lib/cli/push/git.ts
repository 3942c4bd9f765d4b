import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

export type Checkout = Readonly<{ top: string; commit: string; subject: string }>;

function git(...words: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", words, { encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout : undefined;
}

/** Undefined outside a repository, before its first commit, or with no git installed. */
export function readCheckout(): Checkout | undefined {
  const top = git("rev-parse", "--show-toplevel");
  const [commit, subject] = git("log", "-1", "--no-show-signature", "--format=%H%n%s")?.split("\n") ?? [];
  return top && commit ? { top: resolve(top.trimEnd()), commit, subject } : undefined;
}

/** The absolute paths that differ from the commit. */
export function uncommittedPaths({ top }: Checkout): string[] {
  const entries = git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")?.split("\0") ?? [];
  return entries.filter(Boolean).map((entry) => resolve(top, entry.slice("XY ".length)));
}
