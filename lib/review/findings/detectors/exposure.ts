import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type Context, type Detection, type Detector, hostKey, textAt, writes } from "@/lib/review/findings/detector";
import { hostPathOf, type Mount, mountsOf } from "@/lib/review/findings/mounts";
import { type Exposure, privilegesOf } from "@/lib/review/findings/privileges";
import { reachOf } from "@/lib/review/findings/sensitive-paths";
import { conceal } from "@/lib/values/flags";
import { string } from "@/lib/values/value";
import { reachesOf, strangerAt } from "./strangers";

type Side = "before" | "after";

/** Gives a function for the host's paths that an object reaches: by itself, through a volume, or through another container. */
function pathFinder(context: Context, side: Side): (change: ResourceChange) => Promise<Mount[]> {
  const keyOf = (change: ResourceChange, type: string, name?: string): string =>
    `${hostKey(context, change)} ${type} ${name}`;
  const planned = new Map(
    context.changes.map((change) => [keyOf(change, change.address.type, textAt(change[side], "name")), change]),
  );

  async function behind(
    change: ResourceChange,
    { kind, source, readOnly, at }: Mount,
    seen: Set<ResourceChange>,
  ): Promise<Mount[]> {
    const type = kind === "volume" ? "docker_volume" : "docker_container";
    // A container's name may be followed by ":ro" or ":rw".
    const [name] = textAt(source)!.split(":");
    const lender = planned.get(keyOf(change, type, name));
    const isStrangers = !lender && (await strangerAt(context, change, type, name));
    const found = lender
      ? await pathsOf(lender, seen)
      : (await context.ask(change, (host) => host.pathsBehind(type, name)))
          ?.filter(({ path }) => path.startsWith("/"))
          .map(({ path, readOnly }) => ({ source: isStrangers ? conceal(string(path)) : string(path), readOnly }));
    return (found ?? []).map((inner) => ({
      kind: "path",
      source: inner.source,
      readOnly: readOnly || inner.readOnly,
      at,
    }));
  }

  async function pathsOf(change: ResourceChange, seen = new Set<ResourceChange>()): Promise<Mount[]> {
    if (seen.has(change)) return [];
    seen.add(change);
    const paths: Mount[] = [];
    for (const mount of mountsOf(change.address.type, change[side]))
      paths.push(...(mount.kind === "path" ? [mount] : await behind(change, mount, seen)));
    return paths;
  }
  return pathsOf;
}

function ofPath({ mention }: Context, mount: Mount): Exposure[] {
  const { source, readOnly, at } = mount;
  const path = hostPathOf(mount);
  const reach = reachOf(path, readOnly);
  if (reach === "engine") {
    const message = `Mounting ${mention(source)} gives it the Docker engine, which is root on the host.`;
    return [{ at, identity: path, message, fix: "Remove the mount, or put a socket proxy in between." }];
  }
  const verb = readOnly ? "read" : "change";
  const message = `It can ${verb} the host's ${mention(source)}.`;
  return reach ? [{ at, identity: `${verb} ${path}`, message, fix: "Mount a narrower folder, or use a volume." }] : [];
}

export const exposure: Detector = {
  code: "exposure",
  severity: "danger",
  async inspect(context) {
    const paths = { before: pathFinder(context, "before"), after: pathFinder(context, "after") };
    async function exposuresOf(change: ResourceChange, side: Side): Promise<Exposure[]> {
      // What could change a path could read it too.
      const mounts = (await paths[side](change)).flatMap((mount) =>
        side === "before" ? [mount, { ...mount, readOnly: true }] : mount,
      );
      return [
        ...privilegesOf(context.mention, change.address.type, change[side]),
        ...mounts.flatMap((mount) => ofPath(context, mount)),
        ...(await reachesOf(context, change, change[side])),
      ];
    }
    const detections: Detection[] = [];
    for (const change of context.changes.filter(writes)) {
      const now = await exposuresOf(change, "after");
      const already = new Set(
        now.length > 0 ? (await exposuresOf(change, "before")).map(({ identity }) => identity) : [],
      );
      detections.push(
        ...now.filter(({ identity }) => !already.has(identity)).map((found) => ({ ...found, about: [change] })),
      );
    }
    return detections;
  },
};
