import { spawnSync } from "node:child_process";

type GitSource = Readonly<{ url: string; subfolder: string; ref?: string }>;

/** Reads `git::URL//SUBFOLDER?ref=REF`, and the short forms for GitHub, Bitbucket and scp-style addresses. */
export function parseGitSource(source: string): GitSource | undefined {
  const [address, query] = source.split("?");
  const isShort = /^(github\.com|bitbucket\.org)\//.test(address);
  if (!isShort && !/^git(::|@)/.test(address)) return undefined;
  const [url, subfolder = ""] = address.replace(/^git::/, "").split(/(?<![:/])\/\//);
  const ref = new URLSearchParams(query).get("ref") ?? undefined;
  if (!isShort) return { url, subfolder, ref };
  const [host, owner, repository, ...inside] = url.split("/");
  return {
    url: `https://${host}/${owner}/${repository}`,
    subfolder: [...inside, subfolder].filter(Boolean).join("/"),
    ref,
  };
}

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
