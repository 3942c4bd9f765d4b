import { append, groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { HostObject } from "@/lib/providers/docker/host";
import {
  type Context,
  deletes,
  type Detection,
  type Detector,
  hostKey,
  itemsAt,
  listed,
  nameOfContainer,
  textAt,
} from "@/lib/review/findings/detector";
import { mountsOf } from "@/lib/review/findings/mounts";
import { sizeText } from "@/lib/review/size-text";
import { recordKey } from "@/lib/state/state";
import { string, type Value } from "@/lib/values/value";

export const GENERATED_NAME = /^[0-9a-f]{64}$/;

export function mayEraseData({ address: { type }, before }: ResourceChange): boolean {
  if (type === "docker_container")
    return textAt(before, "remove_volumes") !== "false" || textAt(before, "rm") === "true";
  // The local driver only mounts a device or a folder, and leaves its files when the volume goes.
  return (
    type === "docker_volume" &&
    !(textAt(before, "driver_opts", "device") && (textAt(before, "driver") ?? "local") === "local")
  );
}

function declaredAnonymous({ mention }: Context, container: Value): string[] {
  const volumes = itemsAt(container, "volumes").filter((volume) =>
    ["volume_name", "host_path", "from_container"].every((source) => !textAt(volume, source)),
  );
  const mounts = itemsAt(container, "mounts").filter(
    (mount) => textAt(mount, "type") === "volume" && !textAt(mount, "source"),
  );
  return [
    ...volumes.map((volume) => mention(volume, "container_path")),
    ...mounts.map((mount) => mention(mount, "target")),
  ];
}

async function onOneHost(context: Context, changes: readonly ResourceChange[]): Promise<Detection[]> {
  const { ask, mention } = context;
  const doomed = changes.filter((change) => deletes(change) && mayEraseData(change));
  if (doomed.length === 0) return [];
  const containers = await ask(doomed[0], (host) => host.objects("docker_container"));
  const onHost = new Map(containers?.map((container) => [container.id, container]));
  const planned = new Map(changes.map((change) => [textAt(change.before, "id"), change]));
  const doomedIds = new Set(doomed.map(({ before }) => textAt(before, "id")));
  const users = new Map<string, HostObject[]>();
  for (const container of containers ?? [])
    for (const { name } of container.volumes ?? []) append(users, name, container);
  const nameOf = (user: HostObject): string =>
    planned.has(user.id) ? recordKey(planned.get(user.id)!) : nameOfContainer(context, user);

  async function sizeOf(change: ResourceChange, volume: string | undefined): Promise<string> {
    const bytes = containers && volume ? (await ask(change, (host) => host.volumeSizes()))?.get(volume) : undefined;
    return bytes === undefined ? "size unknown" : sizeText(bytes);
  }

  async function ofVolume(change: ResourceChange): Promise<Detection> {
    const name = textAt(change.before, "name") ?? "";
    const use = containers ? `, mounted by ${listed(users.get(name)?.map(nameOf) ?? ["nothing"])}` : "";
    return {
      about: [change],
      message: `The volume ${mention(change.before, "name")} (${await sizeOf(change, name)}${use}) will be erased.`,
      fix: "Copy the data out first, or keep the volume with a removed block that has destroy = false.",
    };
  }

  /** The host also knows those that the image asks for. Docker keeps one that another container still mounts. */
  function anonymousVolumes({ address, before }: ResourceChange): Readonly<{ name?: string; target: string }>[] {
    const found = onHost.get(textAt(before, "id") ?? "");
    if (!found) return declaredAnonymous(context, before).map((target) => ({ target }));
    const named = new Set(mountsOf(address.type, before).map(({ source }) => textAt(source)));
    return (found.volumes ?? [])
      .filter(
        ({ name }) =>
          GENERATED_NAME.test(name) && !named.has(name) && users.get(name)!.every(({ id }) => doomedIds.has(id)),
      )
      .map(({ name, target }) => ({ name, target: mention(string(target)) }));
  }

  const ofContainer = (change: ResourceChange): Promise<Detection>[] =>
    anonymousVolumes(change).map(async ({ name, target }) => ({
      about: [change],
      message: `The anonymous volume at ${target} (${await sizeOf(change, name)}) will be erased with the container that mounts it.`,
      fix: "Copy the data out first, and keep it in a named docker_volume from now on.",
    }));

  return Promise.all(
    doomed.flatMap((change) => (change.address.type === "docker_volume" ? ofVolume(change) : ofContainer(change))),
  );
}

export const dataLoss: Detector = {
  code: "data-loss",
  severity: "danger",
  async inspect(context) {
    const byHost = groupBy(context.changes, (change) => hostKey(context, change));
    return (await Promise.all(Array.from(byHost.values(), (changes) => onOneHost(context, changes)))).flat();
  },
};
