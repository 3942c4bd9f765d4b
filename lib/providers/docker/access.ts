import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { CallContext } from "@/lib/engine/provider";
import { optional, required } from "@/lib/providers/fields";
import { UNKNOWN, type Draft } from "@/lib/providers/plain";
import { refuse } from "@/lib/providers/validation";
import { t } from "@/lib/values/type";

export const providerSchema = {
  host: optional(t.string),
  context: optional(t.string),
  ssh_opts: optional(t.list(t.string)),
  ca_material: optional(t.string),
  cert_material: optional(t.string),
  key_material: { ...optional(t.string), sensitive: true },
  cert_path: optional(t.string),
  disable_docker_daemon_check: optional(t.bool),
  registry_auth: {
    nesting: "set",
    fields: {
      address: required(t.string),
      auth_disabled: optional(t.bool),
      config_file: optional(t.string),
      config_file_content: optional(t.string),
      username: optional(t.string),
      password: { ...optional(t.string), sensitive: true },
    },
  },
} as const;

/** A `provider "docker"` block. An argument that is not yet known is `UNKNOWN`, from providers/plain. */
export type DockerBlock = Draft<typeof providerSchema>;

export type RegistryLogin = Readonly<{ address: string; username: string; password: string }>;

export type DockerEndpoint = Readonly<{
  /** `unix://`, `npipe://`, `tcp://` or `ssh://`. */
  host: string;
  /** Why there is no engine to ask. New objects can still be planned. */
  unavailable?: string;
  /** PEM text. */
  tls?: Readonly<{ ca?: string; cert?: string; key?: string }>;
  ssh?: Readonly<{ privateKey?: string; fingerprint?: string }>;
  registries?: readonly RegistryLogin[];
}>;

/** Decides where a provider block points. It contacts nothing, and throws a ProviderError to refuse. */
export type DockerAccess = (block: DockerBlock, context: CallContext) => DockerEndpoint;

const hostNotYetKnown: DockerEndpoint = {
  host: "",
  unavailable:
    "The provider block depends on a value that is known only after apply. Apply its source first, with -target.",
};

/** The logins that a block spells out itself. */
export const inlineLogins = ({ registry_auth }: DockerBlock): RegistryLogin[] =>
  registry_auth === UNKNOWN
    ? []
    : registry_auth.flatMap(({ address, username, password = "" }) =>
        username ? [{ address, username, password }] : [],
      );

const defaultHost = process.platform === "win32" ? "npipe:////./pipe/docker_engine" : "unix:///var/run/docker.sock";

function readCertificates(folder: string): DockerEndpoint["tls"] {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  try {
    return { ca: read("ca.pem"), cert: read("cert.pem"), key: read("key.pem") };
  } catch (cause) {
    refuse("Cannot read the Docker certificates", `${(cause as Error).message}. Check cert_path or DOCKER_CERT_PATH.`);
  }
}

/** The CLI's access: the block, then Docker's own environment variables. */
export const localDockerAccess: DockerAccess = (draft) => {
  if (Object.values(draft).includes(UNKNOWN)) return hostNotYetKnown;
  const block = draft as { [Name in keyof DockerBlock]: Exclude<DockerBlock[Name], typeof UNKNOWN> };
  const { env } = process;
  if (block.context || block.ssh_opts?.length) {
    refuse(
      "Unsupported provider argument",
      "context and ssh_opts are not supported. Give the engine's address as host.",
    );
  }
  const folder = block.cert_path || env.DOCKER_CERT_PATH || (env.DOCKER_TLS_VERIFY && join(homedir(), ".docker"));
  const inline = { ca: block.ca_material, cert: block.cert_material, key: block.key_material };
  const host = block.host || env.DOCKER_HOST || defaultHost;
  const fromFolder = folder && host.startsWith("tcp:") ? readCertificates(folder) : undefined;
  return { host, tls: inline.ca || inline.cert ? inline : fromFolder, registries: inlineLogins(block) };
};
