// An empty bare repository in which git can reach one remote and nothing else. Nothing is ever checked out, so no hook,
// filter, link or submodule of the remote's has any effect.
import { mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { extraAuthorities } from "@/lib/network/authorities";
import { explainNetworkFailure } from "@/lib/network/failures";
import { type Proxy, proxyFor, proxySecrets } from "@/lib/network/proxy";
import { Refusal, refuse } from "@/lib/server/errors";
import type { Remote } from "@/lib/server/git/remote";
import { parseGitUrl } from "@/lib/server/git/url";
import { settings } from "@/lib/server/settings";
import { explainFailure } from "./failures";
import { type Call, inPrivateFolder, runProgram } from "./program";

const SIZE_CHECK_MS = 50;
/** Git unpacks an object in memory, however small it is packed. It may take this much more than an upload for one. */
const SPARE_MB = 32;
const ADVICE = "An admin can raise PLANDOCK_MAX_UPLOAD_MB, which that follows.";

const GIT_CONFIG = `[core]
repositoryFormatVersion = 1
bare = true
hooksPath = /dev/null
bigFileThreshold = 16m
sshCommand = ssh -F ssh_config
[ssh]
variant = ssh
[fetch]
unpackLimit = 1
recurseSubmodules = false
negotiationAlgorithm = noop
[maintenance]
auto = false
[pack]
threads = 1
[log]
mailmap = false
[http]
followRedirects = false
lowSpeedLimit = 1
lowSpeedTime = 60
`;

const SSH_CONFIG = `User git
BatchMode yes
ConnectTimeout 20
ServerAliveInterval 20
IdentityFile ./key
IdentitiesOnly yes
IdentityAgent none
PreferredAuthentications publickey
HostKeyAlias remote
UserKnownHostsFile ./known_hosts
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
UpdateHostKeys no
`;

/** A command can reach the remote only if it is given `download`: how many bytes it may add to the repository. */
export type GitCall = Pick<Call, "input" | "mostBytes"> & Readonly<{ download?: number; okCodes?: readonly number[] }>;
export type Git = (args: readonly string[], call?: GitCall) => Promise<Buffer>;

/** Forges take a token as the password of any user, unless it is one that has a name of its own. */
const basicOf = ({ username, token }: Remote): string =>
  Buffer.from(`${username || "x-access-token"}:${token}`).toString("base64");

type Way = Readonly<{ proxy?: Proxy; authorities: readonly string[] }>;

function wayTo({ url }: Remote, protocol: string): Way {
  try {
    return protocol === "ssh"
      ? { authorities: [] }
      : { proxy: proxyFor(new URL(url)), authorities: extraAuthorities() };
  } catch (error) {
    refuse("unavailable", explainNetworkFailure("The repository", error));
  }
}

/** Credentials go in files, as a process list shows arguments and may show the environment. */
async function prepare(folder: string, remote: Remote, { proxy, authorities }: Way): Promise<void> {
  const trusted = JSON.stringify(join(folder, "authorities"));
  const files = {
    HEAD: "ref: refs/heads/none\n",
    config: [
      GIT_CONFIG,
      remote.token && `extraHeader = "Authorization: Basic ${basicOf(remote)}"`,
      authorities.length > 0 && `sslCAInfo = ${trusted}\nproxySSLCAInfo = ${trusted}`,
      proxy && `proxy = ${JSON.stringify(proxy.withLogin)}\nproxyAuthMethod = basic`,
      `[remote "origin"]\nurl = "${remote.url}"\n`,
    ]
      .filter(Boolean)
      .join("\n"),
    authorities: authorities.length > 0 && [...rootCertificates, ...authorities].join("\n"),
    ssh_config: SSH_CONFIG,
    key: remote.privateKey,
    known_hosts: remote.hostKey && `remote ${remote.hostKey}\n`,
  };
  for (const path of ["objects/pack", "refs"]) await mkdir(join(folder, path), { recursive: true });
  for (const [name, text] of Object.entries(files))
    if (text) await writeFile(join(folder, name), text, { mode: 0o600 });
}

async function storedBytes(folder: string): Promise<number> {
  const packs = join(folder, "objects/pack");
  const found = await Promise.allSettled((await readdir(packs)).map((name) => stat(join(packs, name))));
  return found.reduce((sum, one) => sum + (one.status === "fulfilled" ? one.value.size : 0), 0);
}

export async function withGit<Result>(
  remote: Remote,
  signal: AbortSignal | undefined,
  work: (git: Git) => Promise<Result>,
): Promise<Result> {
  const { protocol } = parseGitUrl(remote.url) ?? refuse("invalid", "Plandock fetches only over HTTPS, SSH and HTTP.");
  if (remote.token && protocol !== "https") refuse("invalid", "A token is sent only over HTTPS.");
  const mostMb = Math.ceil(settings().limits.uploadMb) + SPARE_MB;
  const way = wayTo(remote, protocol);
  return inPrivateFolder(async (folder) => {
    await prepare(folder, remote, way);
    return work(async (args, { download, okCodes = [0], ...call } = {}) => {
      const full = new AbortController();
      const before = await storedBytes(folder);
      async function checkSize(): Promise<void> {
        if (download === undefined || (await storedBytes(folder).catch(() => 0)) - before <= download) return;
        const size = `${Math.round(download / 2 ** 20)} MB`;
        full.abort(new Refusal("too-large", `The repository is too large: fetching it takes over ${size}. ${ADVICE}`));
      }
      const timer = setInterval(checkSize, SIZE_CHECK_MS);
      const { code, output, errors } = await runProgram("git", args, {
        ...call,
        folder,
        signal: AbortSignal.any([full.signal, ...(signal ? [signal] : [])]),
        env: {
          GIT_DIR: folder,
          GIT_CONFIG_NOSYSTEM: "1",
          GIT_ATTR_NOSYSTEM: "1",
          GIT_TERMINAL_PROMPT: "0",
          GIT_LITERAL_PATHSPECS: "1",
          GIT_ALLOC_LIMIT: String(mostMb * 2 ** 20),
          GIT_ALLOW_PROTOCOL: download === undefined ? "" : protocol,
        },
      }).finally(() => clearInterval(timer));
      await checkSize();
      full.signal.throwIfAborted();
      if (code !== 0 && /attempting to allocate \d+ over limit/.test(errors))
        refuse(
          "too-large",
          `The repository is too large: unpacking a file or commit takes over ${mostMb} MB. ${ADVICE}`,
        );
      if (okCodes.includes(code!)) return output;
      const secrets = [...(remote.token ? [basicOf(remote), remote.token] : []), ...proxySecrets()];
      throw explainFailure(errors, remote, secrets, way.proxy);
    });
  });
}
