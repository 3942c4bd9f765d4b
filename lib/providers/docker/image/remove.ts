import { append } from "@/lib/collections/maps";
import type { CallContext } from "@/lib/engine/provider";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { inspectImage } from "./pull";
import { fullName, isTag } from "./reference";
import { stagingOf } from "./staging";

type OldImage = Readonly<{ name: string; image_id?: string; force_remove?: boolean; timeouts?: { delete?: string } }>;

/** Docker's answer when a container or another image needs the one to be removed. */
const CONFLICT = 409;

async function removeNow(docker: DockerClient, old: OldImage, context: CallContext): Promise<void> {
  const { name, image_id = name, force_remove: force = false, timeouts } = old;
  const found = await inspectImage(docker, image_id);
  const hasName = found && (await inspectImage(docker, name))?.Id === found.Id;
  // An image that this apply needs stays. So does one whose tag has moved on, if it goes by any other.
  if (!found || (hasName ? docker.prefetched.has(fullName(name)) : found.RepoTags?.some(isTag))) return;

  const stays = (reason: string): void =>
    context.warn({ summary: "The image stays on the host", detail: `${name} was not removed, as ${reason}.` });
  const isKept = stagingOf(docker).kept.some(
    (kept) => kept.id === found.Id || (hasName && fullName(kept.name) === fullName(name)),
  );
  if (isKept) return stays("another resource of this configuration uses it");
  const unlessUsed = (cause: Failure): void => {
    if (cause.statusCode !== CONFLICT) throw cause;
    stays("a container or another image still uses it");
  };
  await docker.find(
    `remove image ${name}`,
    (api) =>
      api
        .getImage(hasName ? name : image_id)
        .remove({ force })
        .catch(unlessUsed),
    timeoutSeconds(timeouts?.delete),
  );
}

/**
 * Removes a resource's image, unless something uses it. If its name is yet to move to a new image, or the same image is
 * yet to get a new name, the removal follows that.
 */
export async function removeImage(docker: DockerClient, old: OldImage, context: CallContext): Promise<void> {
  const { waiting, removals } = stagingOf(docker);
  const [awaited] = [...waiting].find(([name, id]) => name === fullName(old.name) || id === old.image_id) ?? [];
  if (awaited) append(removals, awaited, () => removeNow(docker, old, context));
  else await removeNow(docker, old, context);
}
