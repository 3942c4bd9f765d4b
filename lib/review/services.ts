// What the Services picture draws: which containers share which networks, and what each one mounts.
import { groupBy } from "@/lib/collections/maps";
import { field, type Redacted, textOf } from "@/lib/secrets/redacted";
import { SECRET_TEXT } from "@/lib/values/flags";
import type { ResourceView } from "./resources";

/** A network or a volume by its name. `key` is its address, if the workspace has a record of it. */
export type Named = Readonly<{ name: string; key?: string }>;

export type Mounted = Named & Readonly<{ kind: "volume" | "path"; target: string }>;

/** A container or a Swarm service. `inside` is the container whose network it runs in. */
export type Service = Readonly<{ key: string; mounts: readonly Mounted[]; inside?: string }>;

/** The services that are on just these networks. */
export type Segment = Readonly<{ networks: readonly Named[]; services: readonly Service[] }>;

type Resource = Pick<ResourceView, "key" | "block" | "mode" | "attributes">;
type Lookup = (reference: string) => Resource | undefined;

const typeOf = ({ block }: Resource): string => block.split(".").at(-2)!;

const itemsAt = (value: Redacted, name: string): readonly Redacted[] => {
  const found = field(value, name);
  return found && "items" in found ? found.items : [];
};

function textAt(value: Redacted, name: string): string {
  const found = field(value, name);
  return found?.kind === "secret" ? SECRET_TEXT : (textOf(found) ?? "");
}

/** Docker takes an object's name or its id. */
function lookupOf(resources: readonly Resource[], type: string): Lookup {
  const ofType = resources.filter((resource) => typeOf(resource) === type);
  const known = new Map(
    ofType.flatMap((one) => ["id", "name"].map((name) => [textOf(field(one.attributes, name)), one] as const)),
  );
  return (reference) => known.get(reference);
}

function named(lookup: Lookup, reference: string): Named {
  const found = lookup(reference);
  if (found) return { name: textAt(found.attributes, "name"), key: found.key };
  return { name: /^[0-9a-f]{64}$/.test(reference) ? reference.slice(0, 12) : reference };
}

function networkReferences(resource: Resource): string[] {
  const { attributes } = resource;
  if (typeOf(resource) === "docker_service") {
    const blocks = itemsAt(attributes, "task_spec").flatMap((spec) => itemsAt(spec, "networks_advanced"));
    return blocks.map((block) => textAt(block, "id") || textAt(block, "name"));
  }
  const joined = itemsAt(attributes, "networks_advanced").map((block) => textAt(block, "name"));
  const mode = textAt(attributes, "network_mode").replace(/^(default)?$/, "bridge");
  // A container that joins a network leaves the default bridge.
  return mode === "bridge" && joined.length > 0 ? joined : [mode, ...joined];
}

function mountsOf({ attributes }: Resource, volumes: Lookup): Mounted[] {
  const specs = itemsAt(attributes, "task_spec").flatMap((spec) => itemsAt(spec, "container_spec"));
  const pairs = [
    ...itemsAt(attributes, "volumes").map((block) => [
      textAt(block, "host_path") || textAt(block, "volume_name"),
      textAt(block, "container_path"),
    ]),
    ...[attributes, ...specs]
      .flatMap((holder) => itemsAt(holder, "mounts"))
      .map((block) => [textAt(block, "source"), textAt(block, "target")]),
  ];
  return pairs.flatMap(([source, target]): Mounted | [] => {
    if (!source) return [];
    return source.startsWith("/")
      ? { kind: "path", name: source, target }
      : { kind: "volume", ...named(volumes, source), target };
  });
}

/** Segments that share a network come next to each other where they can, starting from the first service's. */
function inNeighbourOrder(segments: readonly Segment[]): Segment[] {
  const [ordered, rest]: Segment[][] = [[], [...segments]];
  while (rest.length > 0) {
    const last = new Set(ordered.at(-1)?.networks.map(({ name }) => name));
    const neighbours = rest.filter(({ networks }) => networks.some(({ name }) => last.has(name)));
    const next = neighbours.toSorted((a, b) => a.networks.length - b.networks.length)[0] ?? rest[0];
    ordered.push(...rest.splice(rest.indexOf(next), 1));
  }
  return ordered;
}

/** Places the containers and services at `keys`, in that order. `resources` are all of a state's. */
export function segmentsOf(resources: readonly Resource[], keys: readonly string[]): Segment[] {
  const [networks, volumes, containers] = ["network", "volume", "container"].map((type) =>
    lookupOf(resources, `docker_${type}`),
  );
  const byKey = new Map(resources.map((resource) => [resource.key, resource]));
  const placed = keys.flatMap((key) => {
    const resource = byKey.get(key);
    if (!resource) return [];
    const owner = textAt(resource.attributes, "network_mode").match(/^container:(.+)/)?.[1];
    const references = networkReferences((owner && containers(owner)) || resource);
    const all = new Map(references.map((one) => named(networks, one)).map((one) => [one.key ?? one.name, one]));
    const service = { key, mounts: mountsOf(resource, volumes), inside: owner && named(containers, owner).name };
    return { service, networks: [...all.values()].sort((a, b) => a.name.localeCompare(b.name, "en")) };
  });
  const groups = groupBy(placed, ({ networks }) => JSON.stringify(networks));
  return inNeighbourOrder(
    Array.from(groups.values(), (group) => ({
      networks: group[0].networks,
      services: group.map(({ service }) => service),
    })),
  );
}
