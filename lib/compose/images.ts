import { posix } from "node:path";
import { groupBy } from "@/lib/collections/maps";
import type { Entry } from "./entry";
import { buildArgsOf } from "./environment";
import { argument, block, list, literal } from "./hcl";
import type { Project } from "./load";
import { extraHosts } from "./networks";
import { pathOf } from "./paths";
import { profilesOf } from "./resources";
import type { Service, Stack } from "./services";
import { definitionOf } from "./storage/blocks";
import { ulimitBlocks } from "./limits";

const REMOTE = /^(\w+:\/\/|git@|github\.com\/)/;

/** The folder that a build sends to Docker, if that is one of the project's. */
function contextOf(build: Entry): string | undefined {
  const given = build.get("context")?.current() ?? ".";
  return REMOTE.test(given) ? undefined : posix.resolve((build.get("context") ?? build).node.folder, given);
}

/**
 * A `COPY . .` must not put the values file, with its secrets, in an image. Where the project's files are a copy, its
 * `.dockerignore` is added to `files` with one more line.
 */
export function checkContexts({ project, services }: Stack, files: Map<string, string>, valuesFile: string): void {
  const { source, out, uploads } = project.options;
  for (const build of [...services.values()].flatMap(({ entry }) => entry.get("build") ?? [])) {
    const context = contextOf(build);
    if (!context) continue;
    if (uploads && !source.list(context))
      build.warn("Nothing to build from", "has a context that is not among the files. Drop a folder that holds it too");
    if (uploads && project.absorbed.has(posix.join(context, ".env")))
      build.warn("File left out", "has no .env in its context now, as its values are variables");

    const inside = posix.relative(context, posix.join(out, valuesFile));
    if (!files.has(valuesFile) || inside.startsWith("../") || !source.list(context)) continue;
    const ownRules = posix.resolve(context, `${build.get("dockerfile")?.current() ?? "Dockerfile"}.dockerignore`);
    const path = source.read(ownRules) ? ownRules : posix.join(context, ".dockerignore");
    const rules = new TextDecoder().decode(source.read(path)).trimEnd();
    if (uploads) files.set(posix.relative(out, path), `${rules}\n${inside}\n`.trimStart());
    else if (!rules.includes(inside))
      build.warn("Secrets in a build's context", `could copy ${inside} into the image. List it in .dockerignore`);
  }
}

function buildBlock(project: Project, build: Entry, inline: (text: Entry) => string): string {
  const context = build.get("context");
  const isRemote = REMOTE.test(context?.current() ?? "");
  const secrets = build
    .get("secrets")
    ?.items()
    .map((use) => {
      const [name, definition] = definitionOf(project, "secrets", use);
      const [file, variable] = [definition.get("file"), definition.get("environment")];
      if (!file && !variable) return use.leaveOut("has neither file nor environment");
      if (!file)
        use.warn("Secret comes from the shell", "is read from the environment of the apply, and not from a variable");
      else if (project.options.uploads) {
        project.copied.add(posix.resolve(file.node.folder, file.current()));
        use.warn("Secret stays a file", "is read by the build, so its file stays in the upload for planners to open");
      }
      return block("secrets", [
        `id = ${(use.isMapping && use.get("target")?.string()) || literal(name)}`,
        file ? `src = ${pathOf(project, file)}` : `env = ${variable!.string()}`,
      ]);
    });
  const written = build.get("dockerfile_inline");
  return block("build", [
    isRemote
      ? ["context = path.module", `remote_context = ${context!.string()}`]
      : `context = ${pathOf(project, context ?? build, context?.text() ?? ".")}`,
    argument("dockerfile", written ? inline(written) : build.get("dockerfile")?.string()),
    ["target", "isolation"].map((key) => argument(key, build.get(key)?.string())),
    argument("network_mode", build.get("network")?.string()),
    argument("no_cache", build.get("no_cache")?.bool()),
    argument("pull_parent", build.get("pull")?.bool()),
    argument("cache_from", build.get("cache_from")?.strings()),
    argument("tag", build.get("tags")?.strings()),
    argument("extra_hosts", list(extraHosts(build.get("extra_hosts")).map((pair) => build.string(pair.join(":"))))),
    argument("build_args", buildArgsOf(project, build.get("args"))),
    argument("labels", build.get("labels")?.stringMap()),
    secrets,
    ulimitBlocks(build.get("ulimits")),
  ]);
}

/** With `isMadeAnew`, the first apply builds or pulls it even if the host has an image of its name. */
export type Image = Readonly<{ address: string; isMadeAnew: boolean }>;

/** Writes one image for each name, and gives each service's. An inline Dockerfile is added to `files`. */
export function writeImages({ project, resources, services }: Stack, files: Map<string, string>): Map<Service, Image> {
  const nameOf = ({ entry, name }: Service): string =>
    entry.get("image")?.string() ??
    (entry.get("build") ? literal(`${project.name}-${name}`.toLowerCase()) : entry.refuse("needs image or build"));
  const images = new Map<Service, Image>();
  for (const [name, users] of groupBy([...services.values()], nameOf)) {
    const builds = users.flatMap((service) => {
      const build = service.entry.get("build");
      const inline = (text: Entry): string => {
        const file = `${service.identifier}.Dockerfile`;
        files.set(file, text.settled());
        return `abspath("\${path.module}/${file}")`;
      };
      return build ? { service, build, text: buildBlock(project, build, inline) } : [];
    });
    const [built] = builds;
    for (const { build, text } of builds)
      if (text !== built.text) build.leaveOut(`is left out, as ${built.service.name} builds an image of the same name`);
    const owner = built?.service ?? users[0];
    const platform = owner.entry.get("platform")?.string();
    let isFresh = false;
    for (const { entry } of users) {
      if (entry.get("platform")?.string() !== platform)
        entry.get("platform")?.leaveOut(`is left out, as ${owner.name} has the same image for another platform`);
      const policy = entry.get("pull_policy")?.settled() ?? "missing";
      if (policy === "always" && !built) isFresh = true;
      else if (!/^(missing|if_not_present)$/.test(policy))
        entry
          .need("pull_policy")
          .leaveOut(`is left out: the image is ${built ? "built" : "pulled"} when the host lacks it`);
    }
    const profiles = profilesOf(users);
    const latest = isFresh && resources.add("data", "docker_registry_image", owner.name, profiles, [`name = ${name}`]);
    const image = resources.add("resource", "docker_image", owner.name, profiles, [
      `name = ${name}`,
      !built && [argument("platform", platform), "keep_locally = true"],
      latest && `pull_triggers = [${latest}.sha256_digest]`,
      built && (platform ? built.text.replace("\n", () => `\nplatform = ${platform}\n`) : built.text),
    ]);
    for (const service of users) images.set(service, { address: image, isMadeAnew: !!built || isFresh });
  }
  return images;
}
