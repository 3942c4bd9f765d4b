import { isDeepStrictEqual } from "node:util";
import type { ContainerInspectInfo, ImageInspectInfo } from "dockerode";
import { sameButForCompose } from "@/lib/providers/docker/compose";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { labelsToDocker, tidyPath } from "@/lib/providers/docker/shared";
import { type Draft, UNKNOWN } from "@/lib/providers/sdk/plain";
import type { Notes } from "@/lib/providers/sdk/private-data";
import { deviceRequestsOf } from "./gpus";
import { isOnNetworks } from "./same-networks";
import type { Container, containerSchema } from "./schema";
import { inspectContainer } from "./start";
import { anonymousVolumesOf, type Mount, mountsOf } from "./storage";
import { hasUploads } from "./upload";

// Docker has several ways to ask for one thing. An import records the way that `docker run` was given, and the
// configuration may have another.

/** An import leaves out what a container has in common with its image, which its configuration may still repeat. */
export const IMPORTED: Notes = { origin: "imported" };

type Comparison = Readonly<{
  docker: DockerClient;
  prior: Container;
  planned: Container;
  inspect(): Promise<ContainerInspectInfo | undefined>;
  /** Undefined unless the container was imported. */
  importedImage(): Promise<ImageInspectInfo | undefined>;
}>;

/** Arguments that say one thing between them, and whether the planned ones say what the prior ones do. */
type Spelling = Readonly<{
  names: readonly (keyof Container)[];
  isSame(comparison: Comparison): boolean | Promise<boolean>;
}>;

const sameBy = ({ prior, planned }: Comparison, meaning: (container: Container) => unknown): boolean =>
  isDeepStrictEqual(meaning(prior), meaning(planned));

const inAnyOrder = (items: readonly unknown[]): string[] => items.map((item) => JSON.stringify(item)).sort();

/** Docker records the id of a container that was given by name. */
async function sameContainer(docker: DockerClient, one: string, other: string): Promise<boolean> {
  if (one === other) return true;
  const [first, second] = await Promise.all([one, other].map((name) => inspectContainer(docker, name)));
  return first !== undefined && first.Id === second?.Id;
}

const sharedWith = (mode = ""): string | undefined => /^container:(.+)/.exec(mode)?.[1];

function sameNamespace(docker: DockerClient, ...modes: (string | undefined)[]): boolean | Promise<boolean> {
  const [one, other] = modes.map(sharedWith);
  return one !== undefined && other !== undefined && sameContainer(docker, one, other);
}

async function sameNetworks({ docker, prior, planned, inspect }: Comparison): Promise<boolean> {
  if (sharedWith(prior.network_mode) || sharedWith(planned.network_mode)) {
    const hasSameBlocks = isDeepStrictEqual(prior.networks_advanced, planned.networks_advanced);
    return hasSameBlocks && sameNamespace(docker, prior.network_mode, planned.network_mode);
  }
  const info = await inspect();
  return info !== undefined && isOnNetworks(prior, info, planned);
}

async function sameLenders({ docker, prior, planned }: Comparison): Promise<boolean> {
  const lenders = ({ volumes }: Container): Container["volumes"] => volumes.filter((block) => block.from_container);
  if (lenders(prior).length !== lenders(planned).length) return false;
  if (isDeepStrictEqual(lenders(prior), lenders(planned))) return true;
  const resolved = (container: Container): Promise<unknown[]> =>
    Promise.all(
      lenders(container).map(async ({ from_container: name, read_only }) => [
        (await inspectContainer(docker, name!))?.Id ?? name,
        !read_only,
      ]),
    );
  return isDeepStrictEqual(inAnyOrder(await resolved(prior)), inAnyOrder(await resolved(planned)));
}

async function sameStorage(comparison: Comparison): Promise<boolean> {
  const declared = Object.keys((await comparison.importedImage())?.Config?.Volumes ?? {}).map(tidyPath);
  // An anonymous volume may be mounted by the name that Docker gave it, unless it would be erased with the container.
  const kept = comparison.planned.remove_volumes === false ? anonymousVolumesOf(await comparison.inspect()) : [];
  const unnamed = (mount: Mount): Mount =>
    kept.some(({ name, target }) => name === mount.source && target === mount.target)
      ? { ...mount, source: "" }
      : mount;
  const beyondImage = (container: Container): string[] =>
    inAnyOrder(
      mountsOf(container)
        .map(unnamed)
        .filter(
          ({ type, source, target, options }) =>
            type !== "volume" || source || options.length > 0 || !declared.includes(target),
        ),
    );
  return sameBy(comparison, beyondImage) && sameLenders(comparison);
}

async function sameEnvironment(comparison: Comparison): Promise<boolean> {
  const inherited = (await comparison.importedImage())?.Config?.Env ?? [];
  return sameBy(comparison, ({ env = [] }) => env.filter((entry) => !inherited.includes(entry)));
}

async function sameLabels({ prior, planned, importedImage }: Comparison): Promise<boolean> {
  const image = await importedImage();
  const [actual, wanted] = [prior, planned].map(({ labels }) => ({
    ...image?.Config?.Labels,
    ...labelsToDocker(labels),
  }));
  return image ? sameButForCompose(actual, wanted) : isDeepStrictEqual(actual, wanted);
}

/** An import records no uploads, but the container may have those files already, as Compose copies secrets in. */
async function sameUploads({ docker, prior, planned, importedImage }: Comparison): Promise<boolean> {
  return prior.upload.length === 0 && !!(await importedImage()) && hasUploads(docker, prior.id!, planned.upload);
}

/** Docker takes one empty word to mean no entry point, and records none. */
const sameEntrypoint = (comparison: Comparison): boolean =>
  sameBy(comparison, ({ entrypoint }) => (isDeepStrictEqual(entrypoint, [""]) ? [] : entrypoint));

/** Docker reports only a container's system, such as `linux`. */
async function samePlatform({ prior, planned, importedImage }: Comparison): Promise<boolean> {
  const image = await importedImage();
  if (!image || prior.platform !== image.Os) return false;
  const platform = `${image.Os}/${image.Architecture}`;
  return [platform, `${platform}/${image.Variant}`].includes(planned.platform ?? "");
}

const deviceRequests = (container: Container): string[] =>
  inAnyOrder(
    deviceRequestsOf(container).map(({ driver, count, device_ids = [], capabilities = [], options = {} }) => [
      [driver || "", count || 0],
      [device_ids.toSorted(), capabilities.toSorted(), Object.entries(options).sort()],
    ]),
  );

/** `cpus` is a quota in the default period of 100 ms. */
const processorTime = ({ cpus, cpu_period, cpu_quota }: Container): number[] => [
  cpu_period || 100_000,
  cpu_quota || Math.round(Number(cpus ?? 0) * 100_000),
];

const namespace = (name: "pid_mode" | "ipc_mode"): Spelling => ({
  names: [name],
  isSame: ({ docker, prior, planned }) => sameNamespace(docker, prior[name], planned[name]),
});

const spellings: readonly Spelling[] = [
  { names: ["network_mode", "networks_advanced"], isSame: sameNetworks },
  { names: ["volumes", "mounts", "tmpfs"], isSame: sameStorage },
  { names: ["gpus", "device_requests"], isSame: (comparison) => sameBy(comparison, deviceRequests) },
  { names: ["cpus", "cpu_period", "cpu_quota"], isSame: (comparison) => sameBy(comparison, processorTime) },
  { names: ["entrypoint"], isSame: sameEntrypoint },
  { names: ["env"], isSame: sameEnvironment },
  { names: ["labels"], isSame: sameLabels },
  { names: ["upload"], isSame: sameUploads },
  { names: ["platform"], isSame: samePlatform },
  namespace("pid_mode"),
  namespace("ipc_mode"),
];

/** The prior values of the arguments that the plan only spells in another way. */
export async function keepSpellings(
  change: Pick<Comparison, "docker" | "prior" | "inspect"> &
    Readonly<{ planned: Draft<typeof containerSchema>; notes: Notes }>,
): Promise<Partial<Container>> {
  const { docker, prior, planned, notes, inspect } = change;
  async function importedImage(): Promise<ImageInspectInfo | undefined> {
    const info = notes.origin === IMPORTED.origin ? await inspect() : undefined;
    return info && inspectImage(docker, info.Image);
  }
  const kept: [string, unknown][] = [];
  for (const { names, isSame } of spellings) {
    if (names.some((name) => planned[name] === UNKNOWN)) continue;
    if (names.every((name) => isDeepStrictEqual(planned[name], prior[name]))) continue;
    // Each comparison reads only its own arguments, which are known.
    if (await isSame({ docker, prior, planned: planned as Container, inspect, importedImage }))
      kept.push(...names.map((name): [string, unknown] => [name, prior[name]]));
  }
  return Object.fromEntries(kept);
}
