import { spawnSync } from "node:child_process";
import type { GitSource } from "@/lib/config/load/module-sources";
import { hasProxy, proxySecrets, proxyVariables } from "@/lib/network/proxy";

/** Left to itself, git ignores HTTP_PROXY in upper case, and sends loopback through a proxy. */
function gitEnvironment(): NodeJS.ProcessEnv {
  if (!hasProxy()) return process.env;
  const { HTTPS_PROXY: https_proxy, HTTP_PROXY: http_proxy, NO_PROXY = "" } = proxyVariables();
  const no_proxy = NO_PROXY === "*" ? NO_PROXY : `localhost,127.0.0.1,::1,${NO_PROXY}`;
  return { ...process.env, https_proxy, http_proxy, no_proxy };
}

/** Throws an Error that says why it could not. */
export function cloneModule({ url, ref }: GitSource, folder: string): void {
  function git(...words: string[]): void {
    const { status, stderr, error } = spawnSync(
      "git",
      ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60", ...words],
      {
        encoding: "utf8",
        env: gitEnvironment(),
        stdio: ["inherit", "ignore", "pipe"],
      },
    );
    if (status === 0) return;
    const said = proxySecrets().reduce((rest, secret) => rest.replaceAll(secret, "…"), stderr?.trim() ?? "");
    throw new Error(
      error ? `${error.message}. Install git.` : `${said}\n\nCheck the address, the ref and your access.`,
    );
  }
  if (ref?.startsWith("-")) throw new Error("a ref cannot start with a dash.");
  git("clone", "--quiet", "--", url, folder);
  if (ref) git("-C", folder, "checkout", "--quiet", ref, "--");
  git("-C", folder, "submodule", "--quiet", "update", "--init", "--recursive");
}
