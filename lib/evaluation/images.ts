import type { UsableHost } from "@/lib/jobs/hosts";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { readTag, type TaggedImage, tagToday } from "@/lib/providers/docker/image/tags";
import type { DiagnosticView } from "@/lib/review/location";
import type { ResourceView } from "@/lib/review/resources";
import { field, textOf } from "@/lib/secrets/redacted";
import { fromHost } from "./hosts";

function ownEngine(hosts: readonly UsableHost[]): DockerClient | undefined {
  const host = hosts.find(({ isWorkspaceHost }) => isWorkspaceHost);
  return host && new DockerClient(host.endpoint);
}

/** From the redacted form, so that a secret name goes to no registry. An image that is built is not a tag's to change. */
function tagOf({ block, mode, attributes }: ResourceView): string | undefined {
  const build = field(attributes, "build");
  if (mode === "data" || (build && "items" in build && build.items.length > 0)) return undefined;
  const type = block.split(".").at(-2);
  return type === "docker_image"
    ? textOf(field(attributes, "name"))
    : type === "docker_container"
      ? textOf(field(attributes, "image"))
      : undefined;
}

/** For each resource, what its tag stands for on the workspace's host. A host that does not answer fails nothing. */
export async function taggedImages(
  hosts: readonly UsableHost[],
  resources: readonly ResourceView[],
): Promise<(TaggedImage | undefined)[]> {
  const docker = ownEngine(hosts);
  const names = resources.map(tagOf);
  const distinct = [...new Set(names)].filter((name) => name !== undefined);
  const answers = await Promise.all(distinct.map((name) => fromHost(async () => docker && readTag(docker, name))));
  const images = new Map(
    answers.map((answer, index) => [distinct[index], "found" in answer ? answer.found : undefined]),
  );
  return names.map((name) => (name ? images.get(name) : undefined));
}

/** A warning for each of an old version's tags that would not bring its image back. */
export async function checkTags(
  hosts: readonly UsableHost[],
  images: readonly TaggedImage[],
): Promise<DiagnosticView[]> {
  const docker = ownEngine(hosts);
  async function check(image: TaggedImage): Promise<DiagnosticView[]> {
    const { name, id, digest } = image;
    const answer = await fromHost(async () => docker && tagToday(docker, image));
    const warning = (summary: string, detail: string): DiagnosticView[] => [{ severity: "warning", summary, detail }];
    const then = `It was image ${id.replace("sha256:", "").slice(0, 12)} then.${digest ? ` To get that one, name it ${name}@${digest}.` : ""}`;
    if ("failure" in answer)
      return warning(`${name} may now be a different image`, `${then} It could not be checked: ${answer.failure}`);
    if (answer.found === "moved") return warning(`${name} is now a different image`, then);
    return answer.found === "gone" ? warning(`${name} is no longer to be found`, then) : [];
  }
  return (await Promise.all(images.map(check))).flat();
}
