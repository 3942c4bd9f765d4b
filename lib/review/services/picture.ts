// What the Services picture draws: on each host, which containers share which networks.
import { groupBy } from "@/lib/collections/maps";
import type { BlockChange } from "@/lib/review/diff/changes";
import { type GraphNode, isResource, keepNodes } from "@/lib/review/graph/graph";
import { type DockerObject, isManaged, objectTypeOf } from "./objects";
import { type Located, resolverOf } from "./references";
import { idOf, type Part, partOf, type Service, serviceOf } from "./service";

/** The services that are on just these networks. A network that has none is a segment by itself. */
export type Segment = Readonly<{ networks: readonly Part[]; services: readonly Service[] }>;

/** `volumes` are those that nothing mounts. */
export type HostPicture = Readonly<{ host: string | null; segments: readonly Segment[]; volumes: readonly Part[] }>;

/** A picture `isPartial` if its review did not record networks, ports and mounts. */
export type Picture = Readonly<{ hosts: readonly HostPicture[]; isPartial: boolean }>;

export type Drawable = Readonly<{
  changes: readonly BlockChange[];
  objects?: readonly DockerObject[];
  graph: readonly GraphNode[];
}>;

export type HostOf = (object: DockerObject) => string | null;

/** Past this many, ordering them would take long, and no one would see the order. */
const ORDERED_UP_TO = 100;

/** Segments that share a network come next to each other where they can, starting from the first. */
function inNeighbourOrder(segments: readonly Segment[]): readonly Segment[] {
  if (segments.length > ORDERED_UP_TO) return segments;
  const [ordered, rest]: Segment[][] = [[], [...segments]];
  while (rest.length > 0) {
    const last = new Set(ordered.at(-1)?.networks.map(idOf));
    const neighbours = rest.filter(({ networks }) => networks.some((network) => last.has(idOf(network))));
    const next = neighbours.toSorted((a, b) => a.networks.length - b.networks.length)[0] ?? rest[0];
    ordered.push(...rest.splice(rest.indexOf(next), 1));
  }
  return ordered;
}

/** From the outside in: first what publishes a port, on as few networks as possible. */
function segmentsOf(services: readonly Service[]): readonly Segment[] {
  const networksOf = ({ networks }: Service): Part[] =>
    networks
      .flatMap(({ shift, ...network }) => (shift === "removed" ? [] : network))
      .sort((a, b) => a.name.localeCompare(b.name, "en"));
  const groups = groupBy(services, (service) => JSON.stringify(networksOf(service).map(idOf)));
  const depth = ({ networks, services }: Segment): number =>
    services.some(({ ports }) => ports.length > 0) ? networks.length : Number.MAX_SAFE_INTEGER;
  const segments = Array.from(groups.values(), (group) => ({ networks: networksOf(group[0]), services: group }));
  return inNeighbourOrder(segments.sort((a, b) => depth(a) - depth(b)));
}

export function pictureOf({ changes, objects, graph }: Drawable, hostOf: HostOf): Picture {
  const recorded = new Map(objects?.map((object) => [object.key, object]));
  const needs = new Map(keepNodes(graph, isResource).map(({ id, needs }) => [id, needs]));
  const located = changes.flatMap((change): Located[] => {
    const [type, { key, block, kind, name, image }] = [objectTypeOf(change), change];
    if (!type) return [];
    const object = recorded.get(key) ?? { key };
    return [{ ...object, block, kind, name, image, type, host: hostOf(object), needs: needs.get(block) ?? [] }];
  });
  const resolve = resolverOf(located);
  const managed = located.filter(isManaged);
  const services = new Map(
    managed.flatMap((one) => (/container|service/.test(one.type) ? [[one, serviceOf(one, resolve)] as const] : [])),
  );
  const parts = [...services.values()].flatMap(({ networks, mounts }) => [
    ...networks.filter(({ shift }) => shift !== "removed"),
    ...mounts,
  ]);
  const drawn = new Set(parts.map(({ key }) => key));

  const rest = managed.filter(({ key }) => !drawn.has(key));
  const hosts = Array.from(
    groupBy(rest, ({ host }) => host),
    ([host, here]): HostPicture => {
      const unused = (wanted: Located["type"]): Part[] => here.filter(({ type }) => type === wanted).map(partOf);
      const segments = [
        ...segmentsOf(here.flatMap((one) => services.get(one) ?? [])),
        ...unused("network").map((network) => ({ networks: [network], services: [] })),
      ];
      return { host, segments, volumes: unused("volume") };
    },
  );
  hosts.sort((a, b) => +!a.host - +!b.host || (a.host ?? "").localeCompare(b.host ?? "", "en"));
  return { hosts, isPartial: !objects };
}
