import { type CallContext, type Change, type Problem, ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { container } from "@/lib/providers/docker/container/container";
import type { Container } from "@/lib/providers/docker/container/schema";
import { locateBuild, readingContext, secretValue } from "@/lib/providers/docker/image/build-sources";
import { image, tag } from "@/lib/providers/docker/image/image";
import type { Image } from "@/lib/providers/docker/image/prepare-builds";
import { network } from "@/lib/providers/docker/network/network";
import { registryImage } from "@/lib/providers/docker/registry/image";
import { config, secret } from "@/lib/providers/docker/swarm/configs-and-secrets";
import { service } from "@/lib/providers/docker/swarm/service";
import { volume } from "@/lib/providers/docker/volume/volume";
import type { Fields } from "@/lib/providers/sdk/fields";
import { failCall } from "@/lib/providers/sdk/validation";
import { mayChangeEngine, mayChangeFiles } from "./awaited";
import { containerRules } from "./container-rules";
import { EngineFacts } from "./engine-facts";
import { imageRules, registryImageRules, tagRules } from "./image-rules";
import { networkRules } from "./network-rules";
import { breaks, known, readable, type Rule } from "./rule";
import { configRules, secretRules, serviceRules } from "./swarm-rules";
import { volumeRules } from "./volume-rules";

type Loose = Record<string, unknown>;

const checked = <Of>({ schema }: Readonly<{ schema: Fields }>, rules: readonly Rule<Of>[]) => ({
  schema,
  rules: rules as unknown as readonly Rule<Loose>[],
});

const types: Readonly<Record<string, ReturnType<typeof checked> | undefined>> = {
  docker_config: checked(config, configRules),
  docker_container: checked(container, containerRules),
  docker_image: checked(image, imageRules),
  docker_network: checked(network, networkRules),
  docker_registry_image: checked(registryImage, registryImageRules),
  docker_secret: checked(secret, secretRules),
  docker_service: checked(service, serviceRules),
  docker_tag: checked(tag, tagRules),
  docker_volume: checked(volume, volumeRules),
};

/** What a create will look for among the configuration's files. Each function throws if its file is missing. */
function fileChecks(docker: DockerClient, object: Loose, { files }: CallContext): (() => unknown)[] {
  const [builds = []] = known([object as Partial<Image>], ({ build }) => build);
  const [uploads = []] = known([object as Partial<Container>], ({ upload }) => upload);
  const contexts = known(
    builds,
    ({ remote_context, context, dockerfile }) => !remote_context && { context, dockerfile },
  );
  const secrets = known(known(builds, (build) => build.secrets).flat(), ({ id, src }) => src && { id, src });
  const noSource = (source: string): never =>
    failCall("Cannot read the upload's source", `There is no file "${source}".`, ["upload"]);
  return [
    ...contexts.map((build) => () => readingContext(() => locateBuild(build, files))),
    ...secrets.map((one) => () => secretValue(docker, one, files)),
    ...known(uploads, ({ source }) => source).map(
      (source) => () => files.stat(source)?.kind === "file" || noSource(source),
    ),
  ];
}

/**
 * Refuses what Docker would refuse of a change, as far as that can be known before the apply. `awaited` gives the types
 * of the steps that come before the change's own.
 */
export async function checkChange(
  docker: DockerClient,
  { type, prior, planned, config, replaces }: Change,
  awaited: () => ReadonlySet<string>,
  context: CallContext,
): Promise<void> {
  const { schema, rules } = types[type] ?? {};
  if (!schema || !rules || !planned) return;
  const [object, old] = [readable(schema, config ?? planned.value), prior ?? replaces];
  const engine = new EngineFacts(docker, { isSettled: () => !mayChangeEngine(awaited()), isFirst: !old });
  const problems: Problem[] = [];
  for (const rule of rules) {
    if (!(await breaks(rule, object, engine))) continue;
    // What the engine took for the old object, it will take again.
    if (old && (await breaks(rule, readable(schema, old.value), engine))) continue;
    const [argument, detail] = rule;
    problems.push({
      severity: "error",
      summary: "Docker would refuse this",
      detail: `${argument}: ${detail}`,
      path: [argument],
    });
  }
  if (problems.length > 0) throw new ProviderError(problems);

  const checks = prior ? [] : fileChecks(docker, object, context);
  if (checks.length > 0 && !mayChangeFiles(docker, awaited())) for (const check of checks) check();
}
