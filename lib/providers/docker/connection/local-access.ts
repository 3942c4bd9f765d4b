import { spawnSync } from "node:child_process";
import { registryOf, serverAddress } from "@/lib/providers/docker/image/reference";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { type DockerAccess, type DockerBlock, type DockerEndpoint, inlineLogins } from "./access";
import { type DockerConfig, entryFor, type RegistryLogin, storedLogin } from "./config-file";
import { contextAddress, currentContext, defaultAddress, type EngineAddress, readDockerConfig } from "./context";
import { localSshSettings } from "./local-ssh";

type KnownBlock = { [Name in keyof DockerBlock]: Exclude<DockerBlock[Name], typeof UNKNOWN> };

const { env } = process;

const hostNotYetKnown: DockerEndpoint = {
  host: "",
  unavailable:
    "The provider block depends on a value that is known only after apply. Apply its source first, with -target.",
};

/** The block comes first, then the environment, then the context that the Docker CLI is set to. */
function chooseAddress(block: KnownBlock): EngineAddress {
  const context = block.context || (block.host ? "default" : currentContext());
  if (context !== "default") return contextAddress(context);
  const { ca_material: ca, cert_material: cert, key_material: key } = block;
  return defaultAddress(block.host, ca || cert ? { ca, cert, key } : block.cert_path);
}

function helperLogin(config: DockerConfig, registry: string): RegistryLogin | undefined {
  const helper = entryFor(config.credHelpers, registry)?.[1] ?? config.credsStore;
  if (!helper) return undefined;
  const address = serverAddress(registry);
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

/** The two variables are the defaults of each `registry_auth` block's arguments, so one may come from each place. */
const withLoginVariables = (block: KnownBlock): KnownBlock => ({
  ...block,
  registry_auth: block.registry_auth.map((auth) => ({
    ...auth,
    username: auth.username || (auth.config_file_content ? "" : env.DOCKER_REGISTRY_USER),
    password: auth.password || env.DOCKER_REGISTRY_PASS,
  })),
});

function machineLogin({ registry_auth }: KnownBlock, registry: string): RegistryLogin | undefined {
  const declared = registry_auth.find(({ address }) => registryOf(address) === registry);
  if (declared?.auth_disabled) return undefined;
  const config = readDockerConfig(declared?.config_file);
  const login = helperLogin(config, registry) ?? storedLogin(config, registry);
  return login && { ...login, address: declared?.address ?? login.address };
}

/** The CLI's access: the block, then whatever the user's own Docker CLI and ssh would use. */
export const localDockerAccess: DockerAccess = (draft) => {
  if (Object.values(draft).includes(UNKNOWN)) return hostNotYetKnown;
  const block = draft as KnownBlock;
  return {
    ...chooseAddress(block),
    registries: inlineLogins(withLoginVariables(block)),
    machine: {
      ssh: (address) => localSshSettings(address, block.ssh_opts ?? []),
      login: (registry) => machineLogin(block, registry),
      variable: (name) => env[name],
    },
  };
};
