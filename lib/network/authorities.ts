// The certificate authorities that are trusted besides Node's own.
import { existsSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { RouteFailure } from "./failures";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const ownFiles = (): string[] => (process.env.PLANDOCK_CA_FILE ?? "").split(delimiter).filter(Boolean);

export const hasOwnAuthority = (): boolean => ownFiles().length > 0;

/** Node passes over a NODE_EXTRA_CA_CERTS that is missing. */
export const authorityFiles = ({ NODE_EXTRA_CA_CERTS: extra } = process.env): string[] => [
  ...ownFiles(),
  ...(extra && existsSync(extra) ? [extra] : []),
];

function certificatesIn(path: string): string[] {
  try {
    // Only these, as the file may hold a key too, and plugins get a copy.
    return readFileSync(path, "utf8").match(CERTIFICATE) ?? [];
  } catch {
    return [];
  }
}

/** Why PLANDOCK_CA_FILE cannot be used, as a clause. */
export function authorityProblem(): string | undefined {
  const empty = ownFiles().find((path) => certificatesIn(path).length === 0);
  return empty && `PLANDOCK_CA_FILE names ${empty}, where no PEM certificate can be read`;
}

/** Throws a RouteFailure. */
export function extraAuthorities(): string[] {
  const problem = authorityProblem();
  if (problem) throw new RouteFailure(`was not called, as ${problem}`, "Check the file, and who may read it.");
  return authorityFiles().flatMap(certificatesIn);
}

/** For TLS's `ca`, which takes the place of Node's own list. Undefined if that list will do. */
export const trustedAuthorities = (): string[] | undefined =>
  hasOwnAuthority() ? [...process.getBuiltinModule("node:tls").rootCertificates, ...extraAuthorities()] : undefined;

/** What a child process of ours needs to trust the same. Unlike NODE_EXTRA_CA_CERTS, it is read only for a call. */
export const authorityVariables = (): Record<string, string> => ({
  PLANDOCK_CA_FILE: authorityFiles()
    .filter((path) => certificatesIn(path).length > 0)
    .join(delimiter),
});
