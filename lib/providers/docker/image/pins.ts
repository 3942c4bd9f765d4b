import { groupBy } from "@/lib/collections/maps";
import type { ImagePin } from "@/lib/engine/plan/changes";
import type { Change, PrepareContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { textOf } from "@/lib/providers/docker/links/names";
import { failCall } from "@/lib/providers/sdk/validation";
import { valueAt } from "@/lib/values/path";
import { noteImagesOnHost } from "./found";
import { offeredDigest } from "./lookup";
import { inspectImage } from "./pull";
import { fullName } from "./reference";
import { stagingOf } from "./staging";

type Check = () => Promise<void>;

/** A tag that someone has moved on the host is theirs to keep, unless the plan said that it would move it. */
async function refuseIfMoved(docker: DockerClient, { name, id }: ImagePin): Promise<void> {
  const now = await inspectImage(docker, name);
  if (!now || now.Id === id) return;
  failCall(
    "The image has changed since the plan",
    `On the host, ${name} was ${id} when this plan was made, and is ${now.Id} now. Plan again to review it.`,
  );
}

/** The types whose steps cannot build, tag or push an image. */
const MAKES_NO_IMAGE = /^(random_|time_|tls_|local_|terraform_data$|null_resource$|docker_(network|volume)$)/;

function isOnOffer(docker: DockerClient, { type, planned }: Change, name: string): Promise<unknown> | false {
  const auth = valueAt(planned!.value, ["auth", 0]);
  const [address, username, password] = ["server_address", "username", "password"].map((one) => textOf(auth, one));
  return type !== "docker_tag" && offeredDigest(docker, name, address ? { address, username, password } : undefined);
}

/** No one has reviewed an image that the plan did not find. One that is still missing fails in its pull. */
async function refuseIfAppeared(docker: DockerClient, change: Change, { name, passedOver }: ImagePin): Promise<void> {
  const held = await inspectImage(docker, name);
  if ((held && held.Id !== passedOver) || (await isOnOffer(docker, change, name)))
    failCall(
      "The image has appeared since the plan",
      `${name} could not be had when this plan was made, so the plan does not name it. Plan again to review it.`,
    );
}

/** Each step looks again, unless the run itself may have made the image by then. */
function checksOfMissing(docker: DockerClient, changes: readonly Change[], context: PrepareContext): Check[] {
  const needs = changes.filter((change) => context.pinOf(change)?.isMissing);
  return Array.from(
    groupBy(needs, (change) => fullName(context.pinOf(change)!.name)),
    ([name, all]) => {
      const asker = all.find(({ type }) => type !== "docker_tag") ?? all[0];
      const check = (): Promise<void> => refuseIfAppeared(docker, asker, context.pinOf(asker)!);
      if (all.every((change) => [...context.awaitedBy(change)].every((type) => MAKES_NO_IMAGE.test(type))))
        stagingOf(docker).missing.set(name, check);
      return () => context.about(asker, check);
    },
  );
}

/** Holds an apply to the images that its plan names. */
export async function takePins(
  docker: DockerClient,
  changes: readonly Change[],
  context: PrepareContext,
): Promise<void> {
  const { pins, servicePins, approved } = stagingOf(docker);
  const written = changes.filter(({ planned }) => planned);
  const onHost = new Map<string, Check>();
  for (const change of written) {
    const pin = context.pinOf(change);
    if (!pin || !(pin.id ?? pin.digest)) continue;
    (change.type === "docker_service" ? servicePins : pins).set(fullName(pin.name), pin);
    // Nothing is fetched for a docker_tag, so its image is noted here.
    if (pin.id && change.type === "docker_tag") approved.set(fullName(pin.name), pin.id);
    if (pin.id && !pin.isRecorded)
      onHost.set(fullName(pin.name), () => context.about(change, () => refuseIfMoved(docker, pin)));
  }
  await noteImagesOnHost(
    docker,
    changes.filter((change) => context.pinOf(change)?.digest),
  );
  await Promise.all([...onHost.values(), ...checksOfMissing(docker, written, context)].map((check) => check()));
}
