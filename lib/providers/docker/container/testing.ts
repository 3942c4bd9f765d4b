import { toAttributes, withAttributes } from "@/lib/providers/sdk/plain";
import { containerSchema } from "./schema";

export const containerValue = (settings = {}) =>
  withAttributes(containerSchema, undefined, { name: "web", image: "nginx", ...settings });

/** A container with the schema's defaults for whatever `settings` leaves out. */
export const containerOf = (settings?) => toAttributes(containerSchema, containerValue(settings));

export const ID = "0123456789ab".padEnd(64, "c");

/** What Docker says of a running container on the default bridge. Each section of `changes` is merged in. */
export const inspected = ({ State, Config, HostConfig, NetworkSettings, ...rest } = {}) => ({
  Id: ID,
  Name: "/web",
  Image: "sha256:aaaa",
  Platform: "linux",
  State: { Running: true, Paused: false, ExitCode: 0, ...State },
  Config: { Image: "nginx", Hostname: ID.slice(0, 12), User: "", WorkingDir: "", Cmd: null, Env: null, ...Config },
  HostConfig: {
    NetworkMode: "default",
    RestartPolicy: { Name: "", MaximumRetryCount: 0 },
    Memory: 0,
    MemorySwap: 0,
    ShmSize: 67108864,
    PortBindings: {},
    ...HostConfig,
  },
  NetworkSettings: { Ports: {}, Networks: { bridge: { NetworkID: "b1", Aliases: null } }, ...NetworkSettings },
  ...rest,
});

/** A `ports` block, from the spelling of `docker run -p`: `80`, `8080:80`, `127.0.0.1::53/udp`. */
export function port(text) {
  const [address, protocol = "tcp"] = text.split("/");
  const [internal, external, ip = "0.0.0.0"] = address.split(":").reverse();
  return { internal: Number(internal), external: Number(external) || undefined, ip, protocol };
}

/** The same ports as Docker's API lists them. */
export function bindings(...texts) {
  const found = {};
  for (const { internal, protocol, ip, external } of texts.map(port))
    (found[`${internal}/${protocol}`] ??= []).push({ HostIp: ip, HostPort: String(external ?? "") });
  return found;
}
