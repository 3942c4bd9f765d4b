import { groupBy } from "@/lib/collections/maps";
import { type Entry, lastOfEach } from "./entry";
import { argument, block, type Body, list, literal } from "./hcl";
import { labelBlocks, profilesOf } from "./resources";
import type { Service, Stack } from "./services";
import { HOLE } from "./variables";

/** The name that Compose gives a network or a volume, and whether something else makes it. */
export function identityOf(
  { project }: Stack,
  key: string,
  entry?: Entry,
): Readonly<{ name: string; current: string; isExternal: boolean }> {
  const external = entry?.get("external");
  const isExternal = !!external && (external.isMapping || external.isOn());
  const given = (external?.isMapping && external.get("name")) || entry?.get("name");
  const usual = isExternal ? key : `${project.name}_${key}`;
  return { name: given?.string() ?? literal(usual), current: given?.current() ?? usual, isExternal };
}

function joinedBy({ entry }: Service): [string, Entry | undefined][] {
  const joined = entry.get("networks")?.entries() ?? [];
  if (!entry.get("network_mode")?.current()) return joined.length ? joined : [["default", undefined]];
  return joined.length ? entry.refuse("cannot have both network_mode and networks") : [];
}

function poolBlocks(ipam: Entry | undefined): Body {
  const pools = groupBy(ipam?.get("config")?.items() ?? [], (pool) => pool.get("subnet")?.current() ?? "");
  return Array.from(pools.values(), (same) => {
    const last = (key: string): Entry | undefined => same.map((pool) => pool.get(key)).findLast(Boolean);
    return block("ipam_config", [
      ["subnet", "ip_range", "gateway"].map((key) => argument(key, last(key)?.string())),
      argument("aux_address", last("aux_addresses")?.stringMap()),
    ]);
  });
}

/** Writes the networks that services join, and gives the expression for each one's name. */
export function writeNetworks(stack: Stack): Map<string, string> {
  const declared = new Map(stack.project.root.get("networks")?.entries());
  const joins = [...stack.services.values()].flatMap((service) =>
    joinedBy(service).map(([key, at]) => ({ ...service, key, at })),
  );
  const names = new Map<string, string>();
  for (const [key, users] of groupBy(joins, (join) => join.key)) {
    const entry = declared.get(key);
    if (!entry && key !== "default") users[0].at!.refuse("is not among the project's networks");
    const { name, current, isExternal } = identityOf(stack, key, entry);
    const body = (): Body => [
      `name = ${name}`,
      argument("driver", entry?.get("driver")?.string()),
      ["internal", "attachable"].map((flag) => argument(flag, entry?.get(flag)?.bool())),
      argument("ipv6", entry?.get("enable_ipv6")?.bool()),
      argument("ipam_driver", entry?.get("ipam", "driver")?.string()),
      argument("ipam_options", entry?.get("ipam", "options")?.stringMap()),
      argument("options", entry?.get("driver_opts")?.stringMap()),
      poolBlocks(entry?.get("ipam")),
      labelBlocks(entry?.get("labels")),
    ];
    const network = isExternal
      ? stack.resources.add("data", "docker_network", key, profilesOf(users), [`name = ${name}`])
      : stack.resources.add("resource", "docker_network", key, profilesOf(users), body(), current);
    names.set(key, `${network}.name`);
  }
  for (const [key, entry] of declared)
    if (!names.has(key)) entry.leaveOut("is joined by no service, so Compose would not make it either");
  return names;
}

export const networkBlocks = (service: Service, names: ReadonlyMap<string, string>): Body =>
  joinedBy(service).map(([key, entry], index) => {
    const own =
      entry
        ?.get("aliases")
        ?.items()
        .map((alias) => alias.string()) ?? [];
    const options = entry
      ?.get("driver_opts")
      ?.entries()
      .map(([name, value]) => value.string(`${name}=${value.text()}`));
    const mac = entry?.get("mac_address") ?? (index === 0 ? service.entry.get("mac_address") : undefined);
    return block("networks_advanced", [
      `name = ${names.get(key)}`,
      argument("aliases", list([...new Set([literal(service.name), ...own, ...service.linkAliases.map(literal)])])),
      ["ipv4_address", "ipv6_address"].map((name) => argument(name, entry?.get(name)?.string())),
      argument("mac_address", mac?.string()),
      argument("link_local_ips", entry?.get("link_local_ips")?.strings()),
      argument("driver_opts", list(options ?? [])),
      argument("gw_priority", entry?.get("gw_priority")?.number()),
    ]);
  });

type Port = Readonly<{ ip?: string; published?: string; target: string; protocol?: string }>;

const MAX_PORT = 65535;

function portOf(entry: Entry): Port {
  if (entry.isMapping) {
    const [ip, published, protocol] = ["host_ip", "published", "protocol"].map((key) => entry.get(key));
    // These only describe the port, or matter to a swarm.
    for (const key of ["name", "app_protocol", "mode"]) entry.get(key)?.leaveOut("has no effect on a container");
    return {
      ip: ip?.text(),
      published: published?.separable(/-/),
      target: entry.need("target").text(),
      protocol: protocol?.text(),
    };
  }
  const [, ip, published, target, protocol] =
    /^(?:(?:(.*):)?([^:]*):)?([^:/]+)(?:\/(.+))?$/.exec(entry.separable(/[:/-]/)) ??
    entry.refuse("must be a port such as 8080:80");
  return { ip: ip?.replace(/^\[(.*)\]$/, "$1"), published, target, protocol };
}

function portsIn(entry: Entry, text: string): string[] {
  if (HOLE.test(text) && !text.includes("-")) return [text];
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(entry.settled(text)) ?? [];
  if (!first || +last < +first || +last > MAX_PORT) entry.refuse(`must have ports from 0 to ${MAX_PORT}`);
  return Array.from({ length: +last - +first + 1 }, (_, offset) => String(+first + offset));
}

export function portBlocks({ entry: service, replicas }: Service): Body {
  const { current } = service.reading.variables;
  const ports = (service.get("ports")?.items() ?? []).flatMap((entry) => {
    const { ip, published, target, protocol = "tcp" } = portOf(entry);
    const [inside, outside] = [portsIn(entry, target), published ? portsIn(entry, published) : []];
    const isChoice = inside.length === 1 && outside.length > 1;
    if (!isChoice && published && inside.length !== outside.length) entry.refuse("must have ranges of one length");
    if (isChoice)
      entry.warn(
        "Port chosen",
        `lets Docker choose from a range. It now takes ${replicas ? "one for each replica, in order" : "the first"}`,
      );
    return inside.map((port, index) => {
      let external = published && outside[index] !== "0" ? entry.number(outside[index]) : undefined;
      if (isChoice && replicas) external += " + count.index";
      else if (external && !current(outside[index])) external = `${external} == "" ? null : ${external}`;
      const body = [
        `internal = ${entry.number(port)}`,
        argument("external", external),
        !!ip && `ip = ${entry.string(ip)}`,
        protocol.toLowerCase() !== "tcp" && `protocol = ${entry.string(protocol.toLowerCase())}`,
      ];
      return { key: current([ip || "0.0.0.0", outside[index], port, protocol.toLowerCase()].join(" ")), body };
    });
  });
  return lastOfEach(ports, ({ key }) => key).map(({ body }) => block("ports", body));
}

/** The names and addresses of `extra_hosts`. */
export const extraHosts = (hosts: Entry | undefined): string[][] =>
  lastOfEach(
    (hosts?.items() ?? []).flatMap((entry) => {
      const text = /[=:]/.test(entry.text()) ? entry.text() : entry.settled();
      const [, host, ips] =
        /^([^=]+)=(.+)$/.exec(text) ?? /^([^:]+):(.+)$/.exec(text) ?? entry.refuse("must be HOST=ADDRESS");
      return ips.split(",").map((ip) => [host, ip.replace(/^\[(.*)\]$/, "$1")]);
    }),
    String,
  );
