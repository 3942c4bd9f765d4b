// Which engine the user's own Docker CLI would talk to.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { failCall } from "@/lib/providers/sdk/validation";
import type { DockerEndpoint } from "./access";
import { type DockerConfig, parseDockerConfig } from "./config-file";

export type EngineAddress = Pick<DockerEndpoint, "host" | "tls">;

const { env } = process;

export const LOCAL_ENGINE =
  process.platform === "win32" ? "npipe:////./pipe/docker_engine" : "unix:///var/run/docker.sock";

const configFolder = (): string => env.DOCKER_CONFIG || join(homedir(), ".docker");

function readIfThere(path: string): string | undefined {
  try {
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  } catch (error) {
    failCall("Cannot read the Docker configuration", `${path} gave ${(error as NodeJS.ErrnoException).code}.`);
  }
}

export const readDockerConfig = (path?: string): DockerConfig =>
  parseDockerConfig(readIfThere(path?.replace(/^~/, homedir()) || join(configFolder(), "config.json")) ?? "");

function readCertificates(folder: string): DockerEndpoint["tls"] {
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"].map((name) => readIfThere(join(folder, name)));
  if (ca || cert) return { ca, cert, key };
  failCall(
    "Cannot read the Docker certificates",
    `${folder} has no ca.pem or cert.pem. Check cert_path or DOCKER_CERT_PATH.`,
  );
}

/** Docker takes an address with no scheme for TCP, and one with no host for this machine. */
const spelledOut = (host: string): string =>
  host
    .trim()
    .replace(/^(?!\w+:\/\/)/, "tcp://")
    .replace(/^tcp:\/\/(?=:|$)/, "tcp://localhost")
    .replace(/^(unix|npipe):\/\/$/, LOCAL_ENGINE);

const takesTls = (host: string): boolean => /^(tcp|https):/.test(host);

function parseContext(name: string, meta: string): Readonly<{ Host: string; SkipTLSVerify?: boolean }> {
  try {
    const { Host, SkipTLSVerify } = JSON.parse(meta).Endpoints.docker;
    return { Host: spelledOut(Host || LOCAL_ENGINE), SkipTLSVerify };
  } catch {
    failCall("Invalid Docker context", `The context "${name}" has no Docker endpoint that can be read. Make it again.`);
  }
}

export function contextAddress(name: string): EngineAddress {
  const id = createHash("sha256").update(name).digest("hex");
  const meta = readIfThere(join(configFolder(), "contexts/meta", id, "meta.json"));
  if (!meta) failCall("Unknown Docker context", `There is no context "${name}". docker context ls lists them.`);
  const { Host: host, SkipTLSVerify } = parseContext(name, meta);
  if (!takesTls(host)) return { host };
  const certificates = join(configFolder(), "contexts/tls", id, "docker");
  // skip-tls-verify turns TLS on. The engine's certificate is checked all the same, as it is sent secrets.
  return { host, tls: existsSync(certificates) ? readCertificates(certificates) : SkipTLSVerify ? {} : undefined };
}

/** `DOCKER_HOST` stands for the default context, whatever else is chosen. */
export const currentContext = (): string =>
  (!env.DOCKER_HOST && (env.DOCKER_CONTEXT || readDockerConfig().currentContext)) || "default";

/** The default context, as the environment describes it. A provider block may name the host and the certificates. */
export function defaultAddress(named?: string, certificates?: DockerEndpoint["tls"] | string): EngineAddress {
  const host = named || spelledOut(env.DOCKER_HOST || LOCAL_ENGINE);
  if (typeof certificates === "object") return { host, tls: certificates };
  const folder = certificates || env.DOCKER_CERT_PATH || ((env.DOCKER_TLS_VERIFY || env.DOCKER_TLS) && configFolder());
  return { host, tls: folder && takesTls(host) ? readCertificates(folder) : undefined };
}
