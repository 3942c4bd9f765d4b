import { spawnSync } from "node:child_process";
import type { GitSource } from "@/lib/config/load/module-sources";

/** Throws an Error that says why it could not. */
export function cloneModule({ url, ref }: GitSource, folder: string): void {
  function git(...words: string[]): void {
    const { status, stderr, error } = spawnSync(
      "git",
      ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60", ...words],
      {
        encoding: "utf8",
        stdio: ["inherit", "ignore", "pipe"],
      },
    );
    if (status === 0) return;
    throw new Error(
      error ? `${error.message}. Install git.` : `${stderr.trim()}\n\nCheck the address, the ref and your access.`,
    );
  }
  if (ref?.startsWith("-")) throw new Error("a ref cannot start with a dash.");
  git("clone", "--quiet", "--", url, folder);
  if (ref) git("-C", folder, "checkout", "--quiet", ref, "--");
  git("-C", folder, "submodule", "--quiet", "update", "--init", "--recursive");
}
