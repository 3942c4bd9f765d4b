import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { failCall } from "@/lib/providers/sdk/validation";
import type { SshSettings } from "./access";
import { fingerprintOf, knownKeys } from "./known-hosts";

const readExisting = (paths: readonly string[]): string[] =>
  [...new Set(paths.map((path) => path.replace(/^~/, homedir())))]
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, "utf8"));

/** The values of each option, as OpenSSH works them out from its configuration files and these arguments. */
function openSshOptions({ hostname, port, username }: URL, options: readonly string[]): (name: string) => string[] {
  const named = [...(port ? ["-p", port] : []), ...(username ? ["-l", decodeURIComponent(username)] : [])];
  const args = ["-G", ...named, ...options, "--", hostname.replace(/^\[|\]$/g, "")];
  const { status, stdout, stderr, error } = spawnSync("ssh", args, { encoding: "utf8", timeout: 10_000 });
  if (status !== 0 && (options.length > 0 || !error)) {
    failCall(
      "Cannot read the SSH options",
      `ssh -G gave "${error?.message ?? stderr.trim()}". Check ssh_opts and ~/.ssh/config.`,
    );
  }
  const lines = (stdout ?? "").split(/\r?\n/);
  return (name) => lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
}

/** How the user's own ssh would connect: with their agent, their keys and their known_hosts. */
export function localSshSettings(address: URL, options: readonly string[]): SshSettings {
  const option = openSshOptions(address, options);
  if ([...option("proxyjump"), ...option("proxycommand")].some((proxy) => proxy !== "none")) {
    failCall(
      "Unsupported SSH option",
      "ProxyJump and ProxyCommand are not supported. Forward a port with ssh -L, and use that as the host.",
    );
  }
  const [host = address.hostname] = option("hostname");
  const port = Number(option("port")[0] ?? (address.port || 22));
  const [name = port === 22 ? host : `[${host}]:${port}`] = option("hostkeyalias");
  const files = [...option("userknownhostsfile"), ...option("globalknownhostsfile")].flatMap((list) => list.split(" "));
  const known = knownKeys(
    readExisting(files.includes("/dev/null") ? files : ["~/.ssh/known_hosts", ...files]).join("\n"),
    name,
  );
  const acceptsUnknown = ["false", "accept-new"].includes(option("stricthostkeychecking")[0]);
  const identities = option("identityfile");

  return {
    host,
    port,
    username: option("user")[0] ?? (address.username || userInfo().username),
    keys: readExisting(identities.length > 0 ? identities : ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"]),
    agent: process.env.SSH_AUTH_SOCK,
    keyTypes: [...new Set(known.filter(({ isRevoked }) => !isRevoked).map(({ type }) => type))],
    distrust(hostKey) {
      const entries = known.filter(({ key }) => key === hostKey.toString("base64"));
      const subject = `The host key of ${name}, ${fingerprintOf(hostKey)},`;
      if (entries.some(({ isRevoked }) => isRevoked)) return `${subject} is revoked in known_hosts.`;
      if (entries.length > 0 || (known.length === 0 && acceptsUnknown)) return undefined;
      return known.length > 0
        ? `${subject} differs from the one in known_hosts. If the host was reinstalled, remove the old one with ssh-keygen -R.`
        : `${subject} is not in known_hosts. Connect once with ssh, and check the fingerprint that it shows.`;
    },
  };
}
