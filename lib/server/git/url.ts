import type { Forge } from "@/lib/server/database/generated/enums";

export type GitUrl = Readonly<{ protocol: "https" | "http" | "ssh"; host: string; port?: string; path: string }>;

// No part may start with a dash, which ssh or the other side's git would read as an option.
const HOST = String.raw`(?<host>\w[\w.-]*|\[[\da-fA-F:.]+\])`;
const PORT = String.raw`(?::(?<port>\d{1,5}))?`;
const USER = String.raw`\w[\w.+-]*@`;
const PATH = String.raw`(?<path>[\w.~%][\w.~%+@=,/-]*)`;
const FORMS = [
  new RegExp(`^(?<protocol>https?)://${HOST}${PORT}/${PATH}$`),
  new RegExp(`^ssh://(?:${USER})?${HOST}${PORT}/${PATH}$`),
  new RegExp(`^${USER}${HOST}:/?${PATH}$`),
];

/** Undefined for all that Plandock does not fetch from: a folder, another protocol, or a URL with a password in it. */
export function parseGitUrl(url: string): GitUrl | undefined {
  const parts = FORMS.map((form) => form.exec(url)?.groups).find(Boolean);
  return parts && ({ protocol: "ssh", ...parts } as GitUrl);
}

/** The rules of `git check-ref-format`, so that a name is never read as an option, a pattern or a refspec. */
export const isRefName = (name: string): boolean =>
  name !== "" && !/^[-+/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$|^@$/u.test(name);

const KNOWN_HOSTS = new Map<string | undefined, Forge>([
  ["github.com", "github"],
  ["gitlab.com", "gitlab"],
  ["gitea.com", "gitea"],
  ["codeberg.org", "gitea"],
]);

export const forgeAt = (url: string): Forge | null => KNOWN_HOSTS.get(parseGitUrl(url)?.host.toLowerCase()) ?? null;

/** A repository's page on its forge. An SSH URL does not say where that is, so it is taken to be the same host. */
export function webUrl(url: string): string {
  const { protocol, host, port, path } = parseGitUrl(url)!;
  const origin = protocol === "ssh" ? `https://${host}` : `${protocol}://${host}${port ? `:${port}` : ""}`;
  return `${origin}/${path.replace(/(\.git)?\/*$/, "")}`;
}

export const commitUrl = (at: Readonly<{ url: string; forge: Forge | null }>, commit: string): string | undefined =>
  at.forge ? `${webUrl(at.url)}${at.forge === "gitlab" ? "/-" : ""}/commit/${commit}` : undefined;
