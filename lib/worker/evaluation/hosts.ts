import { type DockerAccess, inlineLogins } from "@/lib/providers/docker/access";
import { UNKNOWN } from "@/lib/providers/plain";
import { refuse } from "@/lib/providers/validation";
import type { JobHost } from "./job";

const LOCAL_SOCKETS = [
  "unix:///var/run/docker.sock",
  "unix:///run/docker.sock",
  "npipe:////./pipe/docker_engine",
  "npipe:////.//pipe//docker_engine",
];
const IGNORED = ["context", "ssh_opts", "cert_path", "ca_material", "cert_material", "key_material"] as const;

const NO_HOST =
  "This workspace has no Docker host. Start Plandock with DOCKER_HOST set, or on a machine that runs Docker.";

const withoutSlash = (address: string): string => address.replace(/\/+$/, "");

/** An upload chooses among the hosts that its workspace may use, and can point the worker nowhere else. */
export const registeredHostsOnly =
  (hosts: readonly JobHost[]): DockerAccess =>
  (block, { warn }) => {
    const { host, registry_auth } = block;
    if (host === UNKNOWN || registry_auth === UNKNOWN) {
      refuse(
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
    return refuse(
      "Docker host not allowed",
      `${host} is not a host that this workspace may use. Remove the host argument to use the workspace's own, or ask an admin to add it, or make it an alias of a host, under Settings.`,
    );
  };
