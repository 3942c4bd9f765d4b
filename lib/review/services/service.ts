// One container or Swarm service as the picture draws it: what it ends with, and what it loses on the way.
import type { BlockChange } from "@/lib/review/diff/changes";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { Side } from "@/lib/review/names";
import { type Port, UNKNOWN, type Wiring } from "./objects";
import type { Located, Resolve } from "./references";

/** Absent on what is there both before and after. */
export type Shift = "added" | "removed";

/** A network or a volume. It has a `key` and a `kind` if the workspace has a record of it. */
export type Part = Readonly<{
  name: string;
  oldName?: string;
  key?: string;
  kind?: ChangeKind;
  isErased?: boolean;
  shift?: Shift;
}>;

export type Mounted = Part & Readonly<{ type: "volume" | "path" | "anonymous"; target: string }>;

export type Service = BlockChange &
  Readonly<{
    name: string;
    oldName?: string;
    /** Only a Swarm service has these: a number, or "global". */
    replicas?: Readonly<Partial<Record<Side, string>>>;
    inside?: string;
    networks: readonly Part[];
    ports: readonly Part[];
    mounts: readonly Mounted[];
  }>;

const DELETING: readonly ChangeKind[] = ["destroy", "replace"];

const shortId = (text: string): string => (/^[0-9a-f]{64}$/.test(text) ? text.slice(0, 12) : text);

/** Its own name, or its address where that has none to show. */
function nameOf({ key, name, before, after }: Located): string {
  const own = (after ?? before)?.name;
  return name ?? (own && own !== UNKNOWN ? own : key);
}

const oldNameOf = ({ before, after }: Located): string | undefined =>
  before && after && after.name !== UNKNOWN && before.name !== after.name ? before.name : undefined;

const erases = ({ kind, before }: Located): boolean => DELETING.includes(kind) && !!before && !before.keepsData;

export const partOf = (object: Located): Part => ({
  name: nameOf(object),
  oldName: oldNameOf(object),
  key: object.key,
  kind: object.kind,
  isErased: (object.type === "volume" && erases(object)) || undefined,
});

export const idOf = ({ key, name }: Part): string => key ?? name;

/** The later ones, then the earlier ones that are gone. */
function shifted<Item extends Part>(earlier: Item[], later: Item[], identify: (item: Item) => string = idOf): Item[] {
  const [had, has] = [earlier, later].map((items) => new Map(items.map((item) => [identify(item), item])));
  return [
    ...Array.from(has, ([id, item]): Item => (had.has(id) ? item : { ...item, shift: "added" })),
    ...[...had].flatMap(([id, item]): Item[] => (has.has(id) ? [] : [{ ...item, shift: "removed" }])),
  ];
}

function portText({ ip, external, internal, protocol }: Port): string {
  const inner = `${internal}${protocol === "tcp" ? "" : `/${protocol}`}`;
  // A block that is secret or unknown as a whole says so in every field.
  if (ip === internal) return ip;
  return external === UNKNOWN ? `${ip ? `${ip}:` : ""}any port to ${inner}` : `${ip}:${external} to ${inner}`;
}

/** Docker picks a port anew for a new container, which publishes nothing that was not published. */
function portsOf(before: readonly Port[] = [], after: readonly Port[] = []): Part[] {
  const open = new Set(after.map(portText));
  const asPlanned = (port: Port): Port =>
    !open.has(portText(port)) && open.has(portText({ ...port, external: UNKNOWN }))
      ? { ...port, external: UNKNOWN }
      : port;
  const [earlier, later] = [before.map(asPlanned), after].map((ports) => ports.map((one) => ({ name: portText(one) })));
  return shifted<Part>(earlier, later);
}

export function serviceOf(object: Located, resolve: Resolve): Service {
  const { key, block, kind, image, before, after } = object;
  // What is only made or only deleted is compared with itself: not every part of it needs a mark.
  const [first, last]: Side[] = [before ? "before" : "after", after ? "after" : "before"];
  const at = (side: Side): Partial<Wiring> => object[side] ?? {};
  const ownerAt = (side: Side): Located | undefined => resolve(object, side, "container", [at(side).inside ?? ""])[0];

  function networksAt(side: Side): Part[] {
    const user = ownerAt(side) ?? object;
    const texts = user[side]?.networks ?? [];
    const found = resolve(user, side, "network", texts);
    return texts.map((text, index) => (found[index] ? partOf(found[index]) : { name: shortId(text) }));
  }

  function mountsAt(side: Side): Mounted[] {
    const mounts = at(side).mounts ?? [];
    const found = resolve(
      object,
      side,
      "volume",
      mounts.map(({ source }) => source),
    );
    return mounts.map(({ source, target }, index): Mounted => {
      if (found[index]) return { ...partOf(found[index]), type: "volume", target };
      if (source) return { name: shortId(source), type: source.startsWith("/") ? "path" : "volume", target };
      const wasThere = before?.mounts?.some((mount) => !mount.source && mount.target === target);
      return { name: target, type: "anonymous", target, isErased: (wasThere && erases(object)) || undefined };
    });
  }

  const [owner, inside] = [ownerAt(last), at(last).inside];
  return {
    ...{ key, block, kind, image },
    name: nameOf(object),
    oldName: oldNameOf(object),
    replicas: object.type === "service" ? { before: before?.replicas, after: after?.replicas } : undefined,
    inside: owner ? nameOf(owner) : inside && shortId(inside),
    networks: shifted(networksAt(first), networksAt(last)),
    ports: portsOf(kind === "create" ? [] : at(first).ports, kind === "destroy" ? [] : at(last).ports),
    mounts: shifted(mountsAt(first), mountsAt(last)),
  };
}
