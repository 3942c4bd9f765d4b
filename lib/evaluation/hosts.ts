import { ProviderError } from "@/lib/engine/provider";
import type { FromHost, Probe, UsableHost } from "@/lib/jobs/hosts";
import { type DockerAccess, type DockerEndpoint, inlineLogins } from "@/lib/providers/docker/connection/access";
import { engineVersion, sshFingerprint } from "@/lib/providers/docker/connection/probe";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { failCall } from "@/lib/providers/sdk/validation";

const LOCAL_SOCKETS = [
  "unix:///var/run/docker.sock",
  "unix:///run/docker.sock",
  "npipe:////./pipe/docker_engine",
  "npipe:////.//pipe//docker_engine",
];
const IGNORED = ["context", "ssh_opts", "cert_path", "ca_material", "cert_material", "key_material"] as const;

const NO_HOST =
  "This workspace has no Docker host. An admin can add one under Settings, and choose it in the workspace's settings.";

const withoutSlash = (address: string): string => address.replace(/\/+$/, "");

/** An upload chooses among the hosts that its workspace may use, and can point the worker nowhere else. */
export const registeredHostsOnly =
  (hosts: readonly UsableHost[]): DockerAccess =>
  (block, { warn }) => {
    const { host, registry_auth } = block;
    if (host === UNKNOWN || registry_auth === UNKNOWN) {
      failCall(
        "Provider configuration not known",
        "The Docker provider's arguments must be known when the plan is made, so that its approvers know which host it changes.",
      );
    }
    const ignored: string[] = IGNORED.filter((name) => block[name]);
    if (registry_auth.some(({ config_file }) => config_file)) ignored.push("registry_auth.config_file");
    if (ignored.length > 0) {
      warn({
        summary: "Provider arguments ignored",
        detail: `The server connects as its own settings say, so it ignores ${ignored.join(", ")}.`,
      });
    }

    const meansOwnHost = !host || LOCAL_SOCKETS.includes(withoutSlash(host));
    const chosen = hosts.find(({ names, isWorkspaceHost }) =>
      meansOwnHost ? isWorkspaceHost : names.map(withoutSlash).includes(withoutSlash(host)),
    );
    if (chosen)
      return { ...chosen.endpoint, registries: [...inlineLogins(block), ...(chosen.endpoint.registries ?? [])] };
    if (meansOwnHost) return { host: "", unavailable: NO_HOST };
    return failCall(
      "Docker host not allowed",
      `${host} is not a host that this workspace may use. Remove the host argument to use the workspace's own, or ask an admin to add it, or make it an alias of a host, under Settings.`,
    );
  };

export async function fromHost<Found>(work: () => Promise<Found>): Promise<FromHost<Found>> {
  try {
    return { found: await work() };
  } catch (error) {
    if (error instanceof ProviderError) return { failure: error.message };
    throw error;
  }
}

export async function probe(endpoint: DockerEndpoint): Promise<Probe> {
  const answer = await fromHost(async (): Promise<Probe> => {
    const offered = endpoint.ssh && (await sshFingerprint(endpoint.host));
    if (offered && offered !== endpoint.ssh?.fingerprint) return { unconfirmedKey: offered };
    return { version: await engineVersion(endpoint) };
  });
  return "found" in answer ? answer.found : answer;
}
