// Where a module's source says that its files are. `subfolder` is what the source names after `//`.
import { unescape } from "node:querystring";

export type GitSource = Readonly<{ url: string; subfolder: string; ref?: string }>;
export type ArchiveSource = Readonly<{ url: URL; subfolder: string; format: "zip" | "tar.gz" }>;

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

export const isWebSource = (source: string): boolean => /^https?:\/\//.test(source);

/** Undefined unless the URL says what kind of archive it is. */
export function parseArchiveSource(source: string): ArchiveSource | undefined {
  if (!isWebSource(source) || !URL.canParse(source)) return undefined;
  const url = new URL(source);
  const [path, subfolder = ""] = url.pathname.split("//");
  const format = url.searchParams.get("archive") ?? /\.(zip|tgz|tar\.gz)$/.exec(path)?.[1] ?? "";
  if (!["zip", "tgz", "tar.gz"].includes(format)) return undefined;
  url.pathname = path;
  // Deleting rewrites the rest of the query, which may be signed.
  if (url.searchParams.has("archive")) url.searchParams.delete("archive");
  return { url, subfolder: unescape(subfolder), format: format === "zip" ? "zip" : "tar.gz" };
}
