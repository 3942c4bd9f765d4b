// The Services picture of a plan, of two versions, and of what runs now. It is all stored rows, and waits for no host.
import { graphOfRecords, unchangedRecords } from "@/lib/review/diff/compare";
import type { Side } from "@/lib/review/names";
import { dockerObject, isManaged, objectTypeOf } from "@/lib/review/services/objects";
import { type Drawable, type HostOf, type Picture, pictureOf } from "@/lib/review/services/picture";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import type { Range } from "@/lib/server/history/compare";
import { byKey, readResources } from "@/lib/server/history/versions";
import { runKinds } from "@/lib/server/runs/kinds";
import { openPlan } from "@/lib/server/runs/plans";
import { keyedHash } from "@/lib/server/storage/vault";
import { type ContainerHealth, workspaceHealth } from "./health";

type Reader = Grant<"workspace.read" | "run.read">;

/** What is true now of a picture's objects. `sizes` are the volumes', by address and as last measured. */
export type Live = Readonly<{ containers: readonly ContainerHealth[]; sizes: Readonly<Record<string, number>> }>;

/** `current` is the side of its changes that the workspace's state is, if either. */
export type Scene = Readonly<{ drawable: Drawable; hostOf: HostOf; current?: Side }>;

/** A volume's name may be a secret, so its size is stored under this. */
export const volumeKey = (name: string): string => keyedHash(`volume ${name}`);

/** By the names that the hosts have now. Where a plan names none, as one made elsewhere, its providers stand in. */
async function hostsOfRun({ hosts }: Run, { objects = [] }: Pick<Drawable, "objects">): Promise<HostOf> {
  if (!hosts?.length) {
    const hasSeveral = new Set(objects.map(({ provider }) => provider)).size > 1;
    return ({ provider }) => (hasSeveral ? `Provider docker${provider?.match(/\](\.[^.]+)$/)?.[1] ?? ""}` : null);
  }
  const rows = await db().host.findMany({
    where: { id: { in: hosts.map(({ id }) => id) } },
    select: { id: true, name: true },
  });
  const providerOf = new Map(objects.map(({ key, provider }) => [key, provider]));
  return ({ key }) => {
    const host =
      hosts.length === 1 ? hosts[0] : hosts.find(({ providers }) => providers.includes(providerOf.get(key) ?? ""));
    return host ? (rows.find(({ id }) => id === host.id) ?? host).name : null;
  };
}

/** A redacted record does not say which host has it, so the plan that wrote the version is asked. */
async function hostsOfVersion({ workspace }: Reader, serial: number): Promise<HostOf> {
  const run = await db()
    .stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId: workspace.id, serial } } })
    .run();
  if (!run) return () => null;
  return hostsOfRun(run, run.planHash && run.hosts && run.hosts.length > 1 ? (await openPlan(run)).review : {});
}

async function currentSide({ run, workspace }: Grant<"run.read">): Promise<Side | undefined> {
  if (!runKinds[run.kind].plannedHere) return undefined;
  const version = await db().stateVersion.findUnique({ where: { runId: run.id }, select: { serial: true } });
  if (version) return version.serial === workspace.serial && run.status === "applied" ? "after" : undefined;
  return run.revision === workspace.revision ? "before" : undefined;
}

export async function sceneOfRun(grant: Grant<"run.read">, drawable: Drawable): Promise<Scene> {
  return { drawable, hostOf: await hostsOfRun(grant.run, drawable), current: await currentSide(grant) };
}

export async function sceneOfComparison(grant: Reader, { from, to }: Range, drawable: Drawable): Promise<Scene> {
  const [earlier, later] = [await hostsOfVersion(grant, from), await hostsOfVersion(grant, to)];
  const hostOf: HostOf = (object) => (object.after ? later(object) : null) ?? earlier(object) ?? later(object);
  return { drawable, hostOf, current: to === grant.workspace.serial ? "after" : undefined };
}

async function sizesIn({ drawable: { changes, objects = [] }, hostOf }: Scene, side: Side): Promise<Live["sizes"]> {
  // Only a volume that the workspace holds: a name alone may be another's. One that was replaced has not been measured.
  const unheld = side === "before" ? ["import"] : ["replace"];
  const held = changes.filter((one) => objectTypeOf(one) === "volume" && isManaged(one) && !unheld.includes(one.kind));
  const keys = new Set(held.map(({ key }) => key));
  const volumes = objects.filter((object) => keys.has(object.key) && object[side]);
  const hosts = await db().host.findMany({
    where: { name: { in: [...new Set(volumes.flatMap((volume) => hostOf(volume) ?? []))] } },
    select: { name: true, disk: true },
  });
  const sizes = volumes.flatMap((volume) => {
    const bytes = hosts.find(({ name }) => name === hostOf(volume))?.disk?.volumeSizes[volumeKey(volume[side]!.name)];
    return bytes === undefined ? [] : [[volume.key, bytes] as const];
  });
  return Object.fromEntries(sizes);
}

/** Nothing for a picture of another time, which today's health would misdescribe. */
export async function liveOf(grant: Reader, scene: Scene): Promise<Live> {
  if (!scene.current) return { containers: [], sizes: {} };
  return { containers: (await workspaceHealth(grant)).containers, sizes: await sizesIn(scene, scene.current) };
}

/** What a workspace runs now. */
export async function describeServices(
  grant: Reader,
  containers: readonly ContainerHealth[],
): Promise<Readonly<{ picture: Picture; live: Live }>> {
  const resources = (await readResources(grant, grant.workspace.serial)).sort(byKey);
  const changes = unchangedRecords(resources);
  const objects = resources.flatMap(({ attributes }, index) =>
    dockerObject(changes[index], () => [undefined, attributes]),
  );
  const drawable = { changes, objects, graph: graphOfRecords([], resources) };

  const followed = new Map(containers.map(({ address, host }) => [address, host]));
  const [only, other] = new Set(followed.values());
  const planned = await hostsOfVersion(grant, grant.workspace.serial);
  const hostOf: HostOf = (object) =>
    followed.get(object.key) ?? planned(object) ?? (other === undefined ? (only ?? null) : null);
  return {
    picture: pictureOf(drawable, hostOf),
    live: { containers, sizes: await sizesIn({ drawable, hostOf }, "after") },
  };
}
