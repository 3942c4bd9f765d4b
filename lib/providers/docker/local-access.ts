import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { UNKNOWN } from "@/lib/providers/plain";
import { refuse } from "@/lib/providers/validation";
import { inlineLogins, type DockerAccess, type DockerBlock, type DockerEndpoint, type RegistryLogin } from "./access";
import { entryFor, parseDockerConfig, storedLogin, type DockerConfig } from "./config-file";
import { localSshSettings } from "./local-ssh";
import { dockerHub, registryOf } from "./reference";

type KnownBlock = { [Name in keyof DockerBlock]: Exclude<DockerBlock[Name], typeof UNKNOWN> };
type Address = Pick<DockerEndpoint, "host" | "tls">;

const { env } = process;
const defaultHost = process.platform === "win32" ? "npipe:////./pipe/docker_engine" : "unix:///var/run/docker.sock";

const hostNotYetKnown: DockerEndpoint = {
  host: "",
  unavailable:
    "The provider block depends on a value that is known only after apply. Apply its source first, with -target.",
};

const configFolder = (): string => env.DOCKER_CONFIG || join(homedir(), ".docker");
const readIfThere = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
const readConfig = (path?: string): DockerConfig =>
  parseDockerConfig(readIfThere(path?.replace(/^~/, homedir()) || join(configFolder(), "config.json")) ?? "");

function readCertificates(folder: string): DockerEndpoint["tls"] {
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"].map((name) => readIfThere(join(folder, name)));
  if (ca || cert) return { ca, cert, key };
  refuse(
    "Cannot read the Docker certificates",
    `${folder} has no ca.pem or cert.pem. Check cert_path or DOCKER_CERT_PATH.`,
  );
}

function contextAddress(name: string): Address {
  const id = createHash("sha256").update(name).digest("hex");
  const meta = readIfThere(join(configFolder(), "contexts/meta", id, "meta.json"));
  if (!meta) refuse("Unknown Docker context", `There is no context "${name}". docker context ls lists them.`);
  const certificates = join(configFolder(), "contexts/tls", id, "docker");
  return {
    host: JSON.parse(meta).Endpoints.docker.Host,
    tls: existsSync(certificates) ? readCertificates(certificates) : undefined,
  };
}

/** The block comes first, then the environment, then the context that the Docker CLI is set to. */
function chooseAddress(block: KnownBlock): Address {
  const named = block.host || env.DOCKER_HOST;
  const context = block.context || (!named && (env.DOCKER_CONTEXT || readConfig().currentContext));
  if (context && context !== "default") return contextAddress(context);
  const host = named || defaultHost;
  if (block.ca_material || block.cert_material) {
    return { host, tls: { ca: block.ca_material, cert: block.cert_material, key: block.key_material } };
  }
  const folder = block.cert_path || env.DOCKER_CERT_PATH || (env.DOCKER_TLS_VERIFY && configFolder());
  return { host, tls: folder && /^(tcp|https):/.test(host) ? readCertificates(folder) : undefined };
}

function helperLogin(config: DockerConfig, registry: string): RegistryLogin | undefined {
  const helper = entryFor(config.credHelpers, registry)?.[1] ?? config.credsStore;
  if (!helper) return undefined;
  const address = registry === dockerHub ? "https://index.docker.io/v1/" : registry;
  const { status, stdout } = spawnSync(`docker-credential-${helper}`, ["get"], {
    input: address,
    encoding: "utf8",
    timeout: 30_000,
  });
  // A helper fails when it has no login for the registry, which a public image does not need.
  if (status !== 0) return undefined;
  const { Username, Secret } = JSON.parse(stdout);
  return { address, username: Username, password: Secret };
}

function machineLogin({ registry_auth }: KnownBlock, registry: string): RegistryLogin | undefined {
  const declared = registry_auth.find(({ address }) => registryOf(address) === registry);
  if (declared?.auth_disabled) return undefined;
  if (declared && env.DOCKER_REGISTRY_USER) {
    return { address: declared.address, username: env.DOCKER_REGISTRY_USER, password: env.DOCKER_REGISTRY_PASS ?? "" };
  }
  const config = readConfig(declared?.config_file);
  const login = helperLogin(config, registry) ?? storedLogin(config, registry);
  return login && { ...login, address: declared?.address ?? login.address };
}

/** The CLI's access: the block, then whatever the user's own Docker CLI and ssh would use. */
export const localDockerAccess: DockerAccess = (draft) => {
  if (Object.values(draft).includes(UNKNOWN)) return hostNotYetKnown;
  const block = draft as KnownBlock;
  return {
    ...chooseAddress(block),
    registries: inlineLogins(block),
    machine: {
      ssh: (address) => localSshSettings(address, block.ssh_opts ?? []),
      login: (registry) => machineLogin(block, registry),
      variable: (name) => env[name],
    },
  };
};
