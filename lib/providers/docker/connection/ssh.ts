import { Agent } from "node:http";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import pLimit from "p-limit";
import ssh2, { type AnyAuthMethod, type ClientErrorExtensions, type ServerHostKeyAlgorithm } from "ssh2";
import { ProviderError } from "@/lib/engine/provider";
import { explainNetworkFailure } from "@/lib/network/failures";
import { failCall } from "@/lib/providers/sdk/validation";
import type { DockerEndpoint, SshSettings } from "./access";
import { fingerprintOf } from "./known-hosts";

/** sshd starts to drop connections once ten are waiting to log in. */
const concurrentLogins = 4;

const hostKeyAlgorithms = (types: readonly string[]): ServerHostKeyAlgorithm[] =>
  types
    .filter((type) => /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)$/.test(type))
    .flatMap((type) => (type === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256"] : type)) as ServerHostKeyAlgorithm[];

const failure = (detail: string): ProviderError =>
  new ProviderError([{ severity: "error", summary: "Cannot reach Docker over SSH", detail }]);

function explain({ host, port, username }: SshSettings, error: Error & ClientErrorExtensions): string {
  const [server, check] = [`${host}:${port}`, "Check the address, and that sshd is running there."];
  switch (error.level) {
    case "client-authentication":
      return `${server} refused the login. Check that ${username} may log in with this key. A key with a passphrase works only through an agent.`;
    case "client-timeout":
      return `${server} did not finish an SSH login in time. ${check}`;
    case "handshake":
      return `${server} and Plandock have no SSH algorithm in common. Check which ciphers and host keys its sshd offers.`;
    case "protocol":
      return `${server} does not answer as an SSH server does. ${check}`;
    default:
      return explainNetworkFailure(server, error, check);
  }
}

/** Runs a command on the host, over a connection of its own. Its input and output stand in for a socket. */
export function openCommand(settings: SshSettings, command: string): Promise<Duplex> {
  const { host, port, username, keys, agent } = settings;
  const [client, socket] = [new ssh2.Client(), connect({ host, port, noDelay: true })];
  const logins: AnyAuthMethod[] = keys.map((key) => ({ type: "publickey", username, key }));
  if (agent) logins.unshift({ type: "agent", username, agent });
  const serverHostKey = hostKeyAlgorithms(settings.keyTypes ?? []);

  return new Promise((resolve, reject) => {
    let distrust: string | undefined;
    client.on("error", (error) => {
      // The keys are still to be tried.
      if (error.level === "agent") return;
      reject(failure(distrust ?? explain(settings, error)));
      socket.destroy();
    });
    client.on("close", () => reject(failure(`${host}:${port} closed the connection.`)));
    client.on("ready", () =>
      client.exec(command, (cause, channel) => {
        if (cause) {
          reject(
            failure(
              `${host}:${port} does not let ${username} run commands. Check that account's shell and key options.`,
            ),
          );
          return void socket.destroy();
        }
        let complaint = "";
        channel.stderr.on("data", (text) => (complaint = (complaint + text).slice(-500)));
        channel.on("exit", (code) => {
          if (code) channel.emit("error", failure(`On ${host}, "${command}" failed: ${complaint.trim()}`));
        });
        channel.on("error", () => socket.destroy());
        channel.on("close", () => client.end());
        const ignored = (): Duplex => channel;
        const asSocket = { setKeepAlive: ignored, setNoDelay: ignored, setTimeout: ignored };
        const destroy = (): Duplex => (socket.destroy(), channel);
        resolve(Object.assign(channel, asSocket, { destroy, ref: () => socket.ref(), unref: () => socket.unref() }));
      }),
    );
    client.connect({
      sock: socket,
      username,
      authHandler: logins,
      readyTimeout: 15_000,
      algorithms: serverHostKey.length > 0 ? { serverHostKey } : undefined,
      hostVerifier: (key: Buffer) => !(distrust = settings.distrust(key)),
    });
  });
}

export function sshTarget(address: string): Pick<SshSettings, "host" | "port" | "username"> {
  if (!address.startsWith("ssh://") || !URL.canParse(address)) {
    failCall("Invalid SSH address", `${address} is not of the form ssh://user@host:port.`);
  }
  const { hostname, port, username } = new URL(address);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 22), username: decodeURIComponent(username) };
}

/** With no machine to ask, the endpoint itself holds the only key and the only host key that is trusted. */
function registeredSettings({ host, ssh: { privateKey, fingerprint } = {} }: DockerEndpoint): SshSettings {
  const target = sshTarget(host);
  if (!target.username || !privateKey || !fingerprint) {
    throw failure(
      `${host} needs a user name, a private key and a confirmed fingerprint. An admin sets them under Settings.`,
    );
  }
  if (ssh2.utils.parseKey(privateKey) instanceof Error) {
    throw failure(`The private key for ${host} cannot be read. It must be in OpenSSH or PEM form, with no passphrase.`);
  }
  return {
    ...target,
    keys: [privateKey],
    distrust: (key) =>
      fingerprintOf(key) === fingerprint
        ? undefined
        : `The host key of ${host} is ${fingerprintOf(key)}, not the confirmed ${fingerprint}. ` +
          "If the host was reinstalled, an admin can confirm its new key under Settings.",
  };
}

/** Carries HTTP to the engine as the Docker CLI does. A path in the address names the socket on the host. */
export function sshAgent(endpoint: DockerEndpoint): Agent {
  const address = new URL(endpoint.host);
  const settings = endpoint.machine?.ssh(address) ?? registeredSettings(endpoint);
  const path = address.pathname.replace(/\/$/, "");
  if (!/^[\w./-]*$/.test(path))
    throw failure(`The socket's path in ${endpoint.host} has characters that are not allowed.`);
  const command = `docker ${path && `--host unix://${path} `}system dial-stdio`;
  const inTurn = pLimit(concurrentLogins);
  return Object.assign(new Agent({ keepAlive: true }), {
    createConnection(_options: unknown, done: (cause: Error | null, stream?: Duplex) => void) {
      inTurn(openCommand, settings, command).then((stream) => done(null, stream), done);
    },
  });
}
