import type { Value } from "@/lib/values/value";
import { type Context, type Detection, itemsAt, textAt } from "./detector";
import { SERVICE_CONTAINER } from "./mounts";

/** `identity` tells whether the old object had the same exposure, which the message cannot where it is masked. */
export type Exposure = Readonly<{ at: string; identity: string }> &
  Pick<Detection, "message" | "fix" | "port" | "severity">;

type Mention = Context["mention"];

const NAMESPACES = ["network_mode", "pid_mode", "ipc_mode", "userns_mode", "cgroupns_mode"];
/** Every container has these, unless it drops them. */
const DEFAULT_CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT".split(
    " ",
  );
const UNCONFINED = /^((seccomp|apparmor|systempaths)[=:]unconfined|label[=:]disable)$/;

export const isEveryInterface = (ip: string | undefined): boolean => ip !== undefined && /^[0.:[\]]*$/.test(ip);

const exposed = (at: string, message: string, fix: string, identity = message): Exposure => ({
  at,
  identity,
  message,
  fix,
});

/** A web server is there to be reached, so its port is worth a look, and no alarm. */
const WEB_PORT = /^(80|443)$/;

/** `inner` and `outer` are the arguments with the port's number in the container and on the host. */
function publicPort(mention: Mention, at: string, port: Value, [inner, outer]: string[], fix: string): Exposure {
  const published = /^[1-9]/.test(textAt(port, outer) ?? "") ? outer : inner;
  const onHost = textAt(port, published) === textAt(port, inner) ? "" : `, as ${mention(port, outer)}`;
  return {
    at,
    identity: `port ${textAt(port, inner)}/${textAt(port, "protocol")?.toLowerCase()}`,
    message: `Its port ${mention(port, inner)} is published on every interface of the host${onHost}.`,
    fix,
    port: mention(port, published),
    severity: [inner, outer].some((name) => WEB_PORT.test(textAt(port, name) ?? "")) ? "warning" : undefined,
  };
}

const capabilities = (mention: Mention, at: string, added: readonly Value[]): Exposure[] =>
  added.flatMap((capability) => {
    const name = textAt(capability)?.toUpperCase().replace(/^CAP_/, "");
    if (!name || DEFAULT_CAPABILITIES.includes(name)) return [];
    return exposed(
      at,
      `It gains the capability ${mention(capability)}.`,
      "Add only the capabilities that it needs.",
      `capability ${name}`,
    );
  });

function ofContainer(mention: Mention, container: Value): Exposure[] {
  const where = (name: string, text: string, message: string): Exposure[] =>
    textAt(container, name) === text ? [exposed(name, message, `Remove ${name}.`)] : [];
  const deviceFix = "Remove the device unless it needs it.";
  return [
    ...where("privileged", "true", "It is privileged, which is root on the host."),
    ...where("publish_all_ports", "true", "Every port of its image is published on every interface of the host."),
    ...where("gpus", "all", "It gets the host's GPUs."),
    ...NAMESPACES.flatMap((name) => where(name, "host", `It shares the host's namespace through ${name}.`)),
    ...itemsAt(container, "ports")
      .filter((port) => isEveryInterface(textAt(port, "ip")))
      .map((port) =>
        publicPort(
          mention,
          "ports",
          port,
          ["internal", "external"],
          'Set ip = "127.0.0.1", or the one address that should reach it.',
        ),
      ),
    ...capabilities(mention, "capabilities", itemsAt(container, "capabilities", 0, "add")),
    ...itemsAt(container, "security_opts")
      .filter((option) => UNCONFINED.test(textAt(option) ?? ""))
      .map((option) =>
        exposed(
          "security_opts",
          `It runs with ${mention(option)}.`,
          "Remove the option, or give it a profile of its own.",
          textAt(option),
        ),
      ),
    ...itemsAt(container, "devices")
      .filter((device) => textAt(device, "host_path"))
      .map((device) =>
        exposed(
          "devices",
          `It gets the host's device ${mention(device, "host_path")}.`,
          deviceFix,
          `device ${textAt(device, "host_path")}`,
        ),
      ),
    ...itemsAt(container, "device_requests").map((request) =>
      exposed(
        "device_requests",
        `It gets devices of the host from the driver ${mention(request, "driver")}.`,
        deviceFix,
        `driver ${textAt(request, "driver")}`,
      ),
    ),
  ];
}

const ofService = (mention: Mention, service: Value): Exposure[] => [
  ...itemsAt(service, "endpoint_spec", 0, "ports").map((port) =>
    publicPort(
      mention,
      "endpoint_spec",
      port,
      ["target_port", "published_port"],
      "Swarm cannot publish on one address. Keep the port behind a firewall, or on an overlay network.",
    ),
  ),
  ...capabilities(mention, "task_spec", itemsAt(service, ...SERVICE_CONTAINER, "cap_add")),
  ...itemsAt(service, "task_spec", 0, "networks_advanced")
    .filter((network) => [textAt(network, "name"), textAt(network, "id")].includes("host"))
    .map(() => exposed("task_spec", "It shares the host's network.", "Put it on an overlay network.")),
];

/** All that makes a container or a service public or privileged, apart from what it mounts. */
export const privilegesOf = (mention: Mention, type: string, resource: Value): Exposure[] =>
  type === "docker_container"
    ? ofContainer(mention, resource)
    : type === "docker_service"
      ? ofService(mention, resource)
      : [];
