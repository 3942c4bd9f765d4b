import { remember } from "@/lib/collections/maps";
import type { ImagePin } from "@/lib/engine/plan/changes";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { fullName, parseReference } from "./reference";

/** An image that a resource goes on having. `id` is set where no tag keeps the image on the engine. */
export type KeptImage = Readonly<{ name: string; id?: string }>;

/** What one apply knows of an engine's images beyond a single step. Names are full names. */
type Staging = {
  /** The ids that builds have given, by their inputs. */
  readonly builds: Map<string, Promise<string>>;
  /** By name: the image that was built or pulled before the first step, and gets the name only in its own. */
  readonly waiting: Map<string, string>;
  /** By name: the removals of old images that follow once that name has been given. */
  readonly removals: Map<string, (() => Promise<void>)[]>;
  /** By name: the images that the plan names. Swarm pulls for itself, so a service's may be another. */
  readonly pins: Map<string, ImagePin>;
  readonly servicePins: Map<string, ImagePin>;
  /** By name: the ids of the pinned images that the host has. */
  readonly approved: Map<string, string>;
  /** By name, for the images that the plan did not find: a check that fails if one has turned up. */
  readonly missing: Map<string, () => Promise<void>>;
  kept: readonly KeptImage[];
};

const stagings = new WeakMap<DockerClient, Staging>();

export const stagingOf = (docker: DockerClient): Staging =>
  remember(stagings, docker, () => ({
    builds: new Map(),
    waiting: new Map(),
    removals: new Map(),
    pins: new Map(),
    servicePins: new Map(),
    approved: new Map(),
    missing: new Map(),
    kept: [],
  }));

export async function tagImage(docker: DockerClient, id: string, name: string): Promise<void> {
  const [repo, { tag }] = [name.replace(/:[^/:]+$/, ""), parseReference(name)];
  await docker.call(`tag image ${name}`, (api) => api.getImage(id).tag({ repo, tag }));
}

/** Gives a new image its names, and then lets go of the images that it replaces. */
export async function giveNames(docker: DockerClient, id: string, names: readonly string[]): Promise<void> {
  const { waiting, removals } = stagingOf(docker);
  for (const name of names) {
    await tagImage(docker, id, name);
    waiting.delete(fullName(name));
    if (!docker.prefetched.has(fullName(name))) docker.prefetched.set(fullName(name), {});
  }
  for (const remove of names.flatMap((name) => removals.get(fullName(name))?.splice(0) ?? [])) await remove();
}
