import { createHash } from "node:crypto";
import type { Repository } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";

export type Credential = Readonly<{ token?: string; username?: string; privateKey?: string }>;

/** All that it takes to read a repository. `hostKey` is as in known_hosts: its type, a space and its base64. */
export type Remote = Credential & Readonly<{ url: string; hostKey?: string | null }>;

export const credentialOf = ({ sealedCredential }: Pick<Repository, "sealedCredential">): Credential =>
  sealedCredential ? unsealJson(sealedCredential) : {};

export const remoteOf = (repository: Repository): Remote => ({
  ...credentialOf(repository),
  url: repository.url,
  hostKey: repository.hostKey,
});

/** As `ssh-keygen -l` prints it, and as forges publish theirs. */
export function fingerprintOf(hostKey: string): string {
  const hash = createHash("sha256").update(hostKey.split(" ")[1], "base64").digest("base64");
  return `SHA256:${hash.replace(/=+$/, "")}`;
}
