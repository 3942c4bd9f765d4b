import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/collections/maps";
import type { CallContext, Change, PrepareContext } from "@/lib/engine/provider";
import { mayChangeFiles } from "@/lib/providers/docker/checks/awaited";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { registryImageSchema } from "@/lib/providers/docker/registry/image";
import type { Attributes } from "@/lib/providers/sdk/fields";
import { toAttributes, toDraft, UNKNOWN } from "@/lib/providers/sdk/plain";
import { failCall } from "@/lib/providers/sdk/validation";
import { locateBuild, readingContext } from "./build-sources";
import { buildKey, buildOnce, type WantedBuild } from "./builds";
import { imageSchema } from "./image";
import { fullName } from "./reference";
import { stagingOf } from "./staging";

export type Image = Attributes<typeof imageSchema>;
export type PlannedBuild = WantedBuild & Readonly<{ change: Change; triggers: unknown }>;

const schemas = { docker_image: imageSchema, docker_registry_image: registryImageSchema };

/** The builds whose arguments are all known. */
export const plannedBuilds = (changes: readonly Change[]): PlannedBuild[] =>
  changes.flatMap((change) => {
    const schema = schemas[change.type as keyof typeof schemas] as typeof imageSchema | undefined;
    if (!schema || change.prior || !change.planned) return [];
    const { name, platform, build, triggers } = toDraft(schema, change.planned.value);
    if (name === UNKNOWN || platform === UNKNOWN || build === UNKNOWN || build.length === 0) return [];
    const timeout = toAttributes(schema, change.planned.value).timeouts?.create;
    return { change, name, platform, triggers, timeout, build: build[0] };
  });

/** One name cannot stand for two images, so the containers of one resource would run the other's. */
export async function failIfRivals(builds: readonly PlannedBuild[], context: PrepareContext): Promise<void> {
  const images = builds.filter(({ change }) => change.type === "docker_image");
  for (const [first, ...others] of groupBy(images, ({ name }) => fullName(name)).values()) {
    const rival = others.find((other) => buildKey(other) !== buildKey(first));
    const detail = `${first.change.key} builds an image of the same name from other arguments. Give each a name of its own.`;
    if (rival) await context.about(rival.change, async () => failCall("Two builds have one name", detail, ["name"]));
  }
}

/** A resource that is added beside one with the same build takes that one's image: a new build would move its tag. */
export function shareBuilds(docker: DockerClient, builds: readonly PlannedBuild[], staying: readonly Image[]): void {
  for (const wanted of builds) {
    const twin = staying.find(
      ({ name, platform, triggers, build: [build] }) =>
        buildKey({ name, platform, build }) === buildKey(wanted) && isDeepStrictEqual(triggers, wanted.triggers),
    );
    if (twin?.image_id) stagingOf(docker).builds.set(buildKey(wanted), Promise.resolve(twin.image_id));
  }
}

/** Every word that may name an image which a build starts from or copies from. */
function mentionedNames({ build }: PlannedBuild, { files }: PrepareContext): Set<string> {
  const instructions = build.remote_context ? "" : readingContext(() => files.read(locateBuild(build, files).source));
  const text = [instructions, ...Object.values(build.build_args ?? {})].join("\n");
  const lines = text.split("\n").filter((line) => /^\s*(FROM|ARG)\s|from=|^\S+$/i.test(line));
  return new Set(lines.flatMap((line) => line.split(/[\s=,"']+/)).map(fullName));
}

/** Whether no step of the apply can change what goes into a build. The apply is yet to give the names in `made`. */
export function canBuildFirst(
  docker: DockerClient,
  planned: PlannedBuild,
  made: readonly string[],
  context: PrepareContext,
): boolean {
  const awaited = context.awaitedBy(planned.change);
  const own = [planned.name, ...(planned.build.tag ?? [])].map(fullName);
  const others = made.filter((name) => !own.includes(name));
  const needs = (...types: string[]): boolean => types.some((type) => awaited.has(type));
  if (mayChangeFiles(docker, awaited) || needs("docker_container", "docker_service")) return false;
  if (needs("docker_tag", "docker_registry_image") || (needs("docker_image") && others.length > 0)) return false;
  if (needs("docker_network") && planned.build.network_mode) return false;
  const mentioned = mentionedNames(planned, context);
  return !others.some((name) => mentioned.has(name));
}

/** The image gets its name only in its own step, so an apply that ends before then leaves the tag as it was. */
export async function buildFirst(docker: DockerClient, planned: PlannedBuild, context: CallContext): Promise<void> {
  stagingOf(docker).waiting.set(fullName(planned.name), await buildOnce(docker, planned, context));
}
