import type { CallContext } from "@/lib/engine/provider";
import { registryOf } from "@/lib/providers/docker/image/reference";
import type { Register } from "@/lib/providers/docker/ownership/register";
import type { SnapshotKeeper } from "@/lib/providers/docker/volume/keeper";
import { optional, required } from "@/lib/providers/sdk/fields";
import { type Draft, UNKNOWN } from "@/lib/providers/sdk/plain";
import { t } from "@/lib/values/type";
import { parseDockerConfig, type RegistryLogin, storedLogin } from "./config-file";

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

export type SshSettings = Readonly<{
  host: string;
  port: number;
  username: string;
  keys: readonly string[];
  agent?: string;
  /** The kinds of host key that are on record, if that is known. */
  keyTypes?: readonly string[];
  /** Why this host key must not be trusted, if there is a reason. */
  distrust(hostKey: Buffer): string | undefined;
}>;

/** What the user's own machine knows. Only the CLI has one. */
export type Machine = Readonly<{
  ssh(address: URL): SshSettings;
  login(registry: string): RegistryLogin | undefined;
  variable(name: string): string | undefined;
}>;

export type DockerEndpoint = Readonly<{
  /** `unix://`, `npipe://`, `tcp://` or `ssh://`. */
  host: string;
  /** Why there is no engine to ask. New objects can still be planned. */
  unavailable?: string;
  /** PEM text. */
  tls?: Readonly<{ ca?: string; cert?: string; key?: string }>;
  /** The fingerprint is the host key's, as `SHA256:…`. */
  ssh?: Readonly<{ privateKey?: string; fingerprint?: string }>;
  registries?: readonly RegistryLogin[];
  /** If set, Plandock itself calls only these hosts and Docker Hub, and only `registries` gives credentials. */
  allowedRegistries?: readonly string[];
  /** Set where other workspaces may have objects on the engine. */
  register?: Register;
  /** Set during an apply on the server. */
  snapshots?: SnapshotKeeper;
  machine?: Machine;
}>;

/** Decides where a provider block points. It contacts nothing, and throws a ProviderError to refuse. */
export type DockerAccess = (block: DockerBlock, context: CallContext) => DockerEndpoint;

/** The logins that a block spells out itself. */
export const inlineLogins = ({ registry_auth }: DockerBlock): RegistryLogin[] =>
  (registry_auth === UNKNOWN ? [] : registry_auth).map(
    ({ address, auth_disabled, username = "", password = "", config_file_content: content }) => {
      if (auth_disabled) return { address, username: "", password: "" };
      const stored = !username && content && storedLogin(parseDockerConfig(content), registryOf(address));
      return { username, password, ...stored, address };
    },
  );
