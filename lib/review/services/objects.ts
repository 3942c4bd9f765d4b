// What the Services picture needs of each container, Swarm service, network and volume. A review stores it.
import type { BlockChange } from "@/lib/review/diff/changes";
import { field, type Redacted, show } from "@/lib/secrets/redacted";

export type ObjectType = "container" | "service" | "network" | "volume";

export type Port = Readonly<{ ip: string; external: string; internal: string; protocol: string }>;

/** `source` is a path on the host, a volume's name, or "" for an anonymous volume. */
export type Mount = Readonly<{ source: string; target: string }>;

/** One side of a change. Each text is as a page shows it, so it may say that it is secret or unknown. */
export type Wiring = Readonly<{
  id: string;
  name: string;
  /** By name or id. */
  networks?: readonly string[];
  /** The container whose network it runs in. */
  inside?: string;
  ports?: readonly Port[];
  mounts?: readonly Mount[];
  replicas?: string;
  /** Deleting it erases nothing: a volume that only mounts a folder, or a container that leaves its anonymous volumes. */
  keepsData?: boolean;
}>;

/** `provider` is as in a state record. It tells which host has the object. */
export type DockerObject = Readonly<{ key: string; provider?: string; before?: Wiring; after?: Wiring }>;

export const UNKNOWN = show({ kind: "unknown" }).text;

export const objectTypeOf = ({ block }: Pick<BlockChange, "block">): ObjectType | undefined =>
  block.match(/(?:^|\.)docker_(container|service|network|volume)\.[^.]+$/)?.[1] as ObjectType | undefined;

/** A data source only names an object, which may be anyone's. */
export const isManaged = ({ block }: Pick<BlockChange, "block">): boolean => !/^(module\.[^.]+\.)*data\./.test(block);

/** What is at a path, through every block on the way. What is unknown or secret as a whole stands for its parts. */
function all(value: Redacted | undefined, ...path: string[]): Redacted[] {
  if (!value || value.kind === "null") return [];
  if ("items" in value) return value.items.flatMap((item) => all(item, ...path));
  return path.length > 0 && "entries" in value ? all(field(value, path[0]), ...path.slice(1)) : [value];
}

const textAt = (value: Redacted, ...path: string[]): string =>
  all(value, ...path).map((one) => show(one).text)[0] ?? "";

/** The first that is set and known, or else that one is unknown. */
const best = (...texts: string[]): string =>
  texts.find((text) => text && text !== UNKNOWN) ?? texts.find(Boolean) ?? "";

const portOf = (block: Redacted, external: string, internal: string): Port => ({
  ip: textAt(block, "ip").replace(/^(0\.0\.0\.0|::)$/, ""),
  external: textAt(block, external).replace(/^0?$/, UNKNOWN),
  internal: textAt(block, internal),
  protocol: textAt(block, "protocol") || "tcp",
});

const mountBlocks = (blocks: readonly Redacted[]): Mount[] =>
  blocks
    .filter((block) => textAt(block, "type") !== "tmpfs")
    .map((block) => ({ source: textAt(block, "source"), target: textAt(block, "target") }));

function ofContainer(value: Redacted): Partial<Wiring> {
  const joined = all(value, "networks_advanced").map((block) => textAt(block, "name"));
  const given = textAt(value, "network_mode");
  const mode = ["", "default", UNKNOWN].includes(given) ? "bridge" : given;
  const inside = mode.match(/^container:(.+)/)?.[1];
  const volumes = all(value, "volumes")
    .filter((block) => !textAt(block, "from_container") || !("entries" in block))
    .map((block) => ({
      source: best(textAt(block, "host_path"), textAt(block, "volume_name")),
      target: textAt(block, "container_path"),
    }));
  return {
    inside,
    // A container that joins a network leaves the default bridge.
    networks: inside || (mode === "bridge" && joined.length > 0) ? joined : [mode, ...joined],
    ports: all(value, "ports").map((block) => portOf(block, "external", "internal")),
    mounts: [...volumes, ...mountBlocks(all(value, "mounts"))],
    keepsData: textAt(value, "remove_volumes") === "false" && textAt(value, "rm") !== "true",
  };
}

const ofService = (value: Redacted): Partial<Wiring> => ({
  networks: all(value, "task_spec", "networks_advanced").map((one) => best(textAt(one, "id"), textAt(one, "name"))),
  ports: all(value, "endpoint_spec", "ports").map((block) => portOf(block, "published_port", "target_port")),
  mounts: mountBlocks(all(value, "task_spec", "container_spec", "mounts")),
  replicas: textAt(value, "mode", "global") === "true" ? "global" : textAt(value, "mode", "replicated", "replicas"),
});

const ofVolume = (value: Redacted): Partial<Wiring> => ({
  keepsData: !!textAt(value, "driver_opts", "device") && ["", "local"].includes(textAt(value, "driver")),
});

const READERS = { container: ofContainer, service: ofService, volume: ofVolume, network: () => ({}) };

export const wiringOf = (type: ObjectType, value: Redacted | undefined): Wiring | undefined =>
  value && value.kind !== "null"
    ? { id: textAt(value, "id"), name: textAt(value, "name"), ...READERS[type](value) }
    : undefined;

/** Nothing for any other kind of resource, whose values are then not asked for. */
export function dockerObject(
  change: BlockChange,
  values: () => readonly [before: Redacted | undefined, after: Redacted | undefined],
  provider?: string,
): DockerObject[] {
  const type = objectTypeOf(change);
  if (!type) return [];
  const [before, after] = values().map((value) => wiringOf(type, value));
  return [{ key: change.key, provider, before, after }];
}

/** With each text of its sides rewritten. */
export const mapTexts = ({ key, provider, ...sides }: DockerObject, map: (text: string) => string): DockerObject => ({
  key,
  provider,
  ...JSON.parse(JSON.stringify(sides), (_name, value) => (typeof value === "string" ? map(value) : value)),
});
