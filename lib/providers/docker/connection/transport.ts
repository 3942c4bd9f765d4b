import { Agent } from "node:http";
import { inspect } from "node:util";
import type { DockerOptions } from "dockerode";
import { failCall } from "@/lib/providers/sdk/validation";
import type { DockerEndpoint } from "./access";

/** dockerode fills whatever is left out from the environment, which must not redirect an endpoint. */
const nothingInherited: DockerOptions = {
  ...Object.fromEntries(
    ["host", "port", "socketPath", "pathPrefix", "timeout", "ca", "cert", "key"].map((name) => [name, undefined]),
  ),
  protocol: "http",
};

async function route(endpoint: DockerEndpoint): Promise<DockerOptions & { agent: Agent }> {
  const { host, tls } = endpoint;
  const [, scheme, rest] = /^(\w+):\/\/(.+)$/.exec(host) ?? [];
  if (scheme === "unix" || scheme === "npipe") return { socketPath: rest, agent: new Agent({ keepAlive: true }) };
  if (!["tcp", "http", "https", "ssh"].includes(scheme) || !URL.canParse(host)) {
    failCall("Unsupported Docker host", `${host} is not a unix://, npipe://, tcp:// or ssh:// address.`);
  }
  if (scheme === "ssh") return { host: "docker", agent: (await import("./ssh")).sshAgent(endpoint) };

  const { hostname, port } = new URL(`tcp://${rest}`);
  const address = hostname.replace(/^\[|\]$/g, "");
  if (!tls && scheme !== "https") return { host: address, port: port || 2375, agent: new Agent({ keepAlive: true }) };
  const agent = new (await import("node:https")).Agent({ keepAlive: true, ...tls });
  return { protocol: "https", host: address, port: port || 2376, agent };
}

export async function transport(endpoint: DockerEndpoint): Promise<DockerOptions & { agent: Agent }> {
  const options = await route(endpoint);
  // dockerode prints each request for a debug log, read or not. With the agent's sockets that takes most of a plan's time.
  Object.assign(options.agent, { [inspect.custom]: () => "Agent" });
  return { ...nothingInherited, ...options };
}
