import type { Forge } from "@/lib/server/database/generated/enums";
import type { GitOrigin } from "@/lib/server/git/origin";
import { parseGitUrl, webUrl } from "@/lib/server/git/url";

/** All that it takes to call a forge. `address` is its home page, and `project` is like `team/app`. */
export type ForgeAccess = Readonly<{ forge: Forge; address: string; project: string; token: string }>;

/** A forge may be served under a path, which is then in an HTTP URL of its repositories and not in an SSH one. */
export function projectOf(gitUrl: string, address: string): string {
  const path = `/${parseGitUrl(gitUrl)!.path.replace(/(\.git)?\/*$/, "")}`;
  const prefix = `${new URL(address).pathname.replace(/\/$/, "")}/`;
  return path.slice(gitUrl.startsWith("http") && path.startsWith(prefix) ? prefix.length : 1);
}

const PULL_PATHS: Record<Forge, string> = { github: "pull", gitlab: "-/merge_requests", gitea: "pulls" };
const FILE_PATHS: Record<Forge, string> = { github: "blob", gitlab: "-/blob", gitea: "src/commit" };

export const pullRequestUrl = ({ forge, address, project }: Omit<ForgeAccess, "token">, number: number): string =>
  `${address}/${project}/${PULL_PATHS[forge]}/${number}`;

/** Where the forge keeps a pull request's commits, a fork's too. */
export const pullRequestRef = (forge: Forge, number: number): string =>
  `refs/${forge === "gitlab" ? "merge-requests" : "pull"}/${number}/head`;

export const pullRequestName = (forge: Forge | null, number: number): string =>
  forge === "gitlab" ? `merge request !${number}` : `pull request #${number}`;

/** Undefined for a file that the commit does not have as the run does: a fetched module's, or one that a merge made. */
export function sourceUrl(
  { url, forge, commit, pullRequest }: GitOrigin,
  file: string,
  line?: number,
): string | undefined {
  if (!forge || /(^|\/)\.terraform\//.test(file) || pullRequest?.mergedPaths.includes(file)) return undefined;
  const path = file.split("/").map(encodeURIComponent).join("/");
  return `${webUrl(url)}/${FILE_PATHS[forge]}/${commit}/${path}${line ? `#L${line}` : ""}`;
}
