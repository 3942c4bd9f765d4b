import { posix } from "node:path";
import type { Value } from "@/lib/values/value";
import { type Check, itemsAt, mention, type Remark, textAt } from "./check";

/** `identity` tells whether the old object had the same exposure, which the message cannot where it is masked. */
type Exposure = Remark & Readonly<{ identity: string }>;

const ENGINE_SOCKETS = ["/var/run/docker.sock", "/run/docker.sock", "/run/containerd", "/var/run/containerd"];
const SYSTEM_PATHS = [
  "/etc",
  "/root",
  "/proc",
  "/sys",
  "/dev",
  "/boot",
  "/bin",
  "/sbin",
  "/lib",
  "/usr",
  "/var/lib/docker",
  "/var/spool/cron",
];
const HARMLESS_TO_READ = ["/etc/localtime", "/etc/timezone", "/etc/ssl/certs", "/usr/share"];
const NAMESPACES = ["network_mode", "pid_mode", "ipc_mode", "userns_mode", "cgroupns_mode"];

const isWithin = (path: string, folder: string): boolean =>
  folder === "/" || path === folder || path.startsWith(`${folder}/`);
const overlaps = (path: string, places: readonly string[]): boolean =>
  places.some((place) => isWithin(path, place) || isWithin(place, path));

const exposed = (message: string, fix: string, identity = message): Exposure => ({ message, fix, identity });

function hostPath(holder: Value, ...at: string[]): Exposure[] {
  const written = textAt(holder, ...at);
  if (!written?.startsWith("/")) return [];
  const path = posix.resolve(written);
  const readOnly = textAt(holder, "read_only") === "true";
  const [shown, identity] = [mention(holder, ...at), `${path} ${readOnly}`];
  if (overlaps(path, ENGINE_SOCKETS)) {
    return [
      exposed(
        `Mounting ${shown} gives it the Docker engine, which is root on the host.`,
        "Remove the mount, or put a socket proxy in between.",
        identity,
      ),
    ];
  }
  const harmless = readOnly && HARMLESS_TO_READ.some((place) => isWithin(path, place));
  if (harmless || !(overlaps(path, SYSTEM_PATHS) || path === "/home" || path.split("/").includes(".ssh"))) return [];
  return [
    exposed(
      `It can ${readOnly ? "read" : "change"} the host's ${shown}.`,
      "Mount a narrower folder, or use a volume.",
      identity,
    ),
  ];
}

function publicPort(port: Value): Exposure[] {
  if (!["0.0.0.0", "::", ""].includes(textAt(port, "ip") ?? "unknown")) return [];
  const fix = 'Set ip = "127.0.0.1", or the one address that should reach it.';
  return [
    exposed(
      `Its port ${mention(port, "internal")} is published on every interface of the host.`,
      fix,
      `port ${textAt(port, "internal")}/${textAt(port, "protocol")}`,
    ),
  ];
}

function containerExposures(container: Value): Exposure[] {
  const ifTrue = (name: string, message: string): Exposure[] =>
    textAt(container, name) === "true" ? [exposed(message, `Remove ${name}.`)] : [];
  const mounts = itemsAt(container, "mounts");
  return [
    ...ifTrue("privileged", "It is privileged, which is root on the host."),
    ...ifTrue("publish_all_ports", "Every port of its image is published on every interface of the host."),
    ...itemsAt(container, "ports").flatMap(publicPort),
    ...NAMESPACES.filter((name) => textAt(container, name) === "host").map((name) =>
      exposed(`It shares the host's namespace through ${name}.`, `Remove ${name}.`),
    ),
    ...itemsAt(container, "volumes").flatMap((volume) => [
      ...hostPath(volume, "host_path"),
      ...hostPath(volume, "volume_name"),
    ]),
    ...mounts.flatMap((mount) => hostPath(mount, "source")),
    ...mounts
      .flatMap((mount) => itemsAt(mount, "volume_options"))
      .flatMap((options) => hostPath(options, "driver_options", "device")),
    ...itemsAt(container, "capabilities")
      .flatMap((capabilities) => itemsAt(capabilities, "add"))
      .filter((name) => textAt(name))
      .map((name) =>
        exposed(
          `It gains the capability ${mention(name)}.`,
          "Add only the capabilities that it needs.",
          `capability ${textAt(name)?.replace(/^CAP_/, "")}`,
        ),
      ),
    ...itemsAt(container, "devices")
      .filter((device) => textAt(device, "host_path"))
      .map((device) =>
        exposed(
          `It gets the host's device ${mention(device, "host_path")}.`,
          "Remove the device unless it needs it.",
          `device ${textAt(device, "host_path")}`,
        ),
      ),
  ];
}

function exposuresOf(type: string, resource: Value): Exposure[] {
  if (type === "docker_container") return containerExposures(resource);
  return type === "docker_volume" ? hostPath(resource, "driver_opts", "device") : [];
}

export const exposure: Check = {
  code: "exposure",
  severity: "danger",
  inspect({ address, before, after }) {
    const already = new Set(exposuresOf(address.type, before).map(({ identity }) => identity));
    return exposuresOf(address.type, after).filter(({ identity }) => !already.has(identity));
  },
};
