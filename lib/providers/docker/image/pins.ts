import type { ImagePin } from "@/lib/engine/plan/changes";
import type { Change, PrepareContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { failCall } from "@/lib/providers/sdk/validation";
import { noteImagesOnHost } from "./found";
import { inspectImage } from "./pull";
import { fullName } from "./reference";
import { stagingOf } from "./staging";

/** A tag that someone has moved on the host is theirs to keep, unless the plan said that it would move it. */
async function refuseIfMoved(docker: DockerClient, { name, id }: ImagePin): Promise<void> {
  const now = await inspectImage(docker, name);
  if (!now || now.Id === id) return;
  failCall(
    "The image has changed since the plan",
    `On the host, ${name} was ${id} when this plan was made, and is ${now.Id} now. Plan again to review it.`,
  );
}

/** Holds an apply to the images that its plan names. */
export async function takePins(
  docker: DockerClient,
  changes: readonly Change[],
  context: PrepareContext,
): Promise<void> {
  const { pins, servicePins } = stagingOf(docker);
  const onHost = new Map<string, () => Promise<void>>();
  for (const change of changes.filter(({ planned }) => planned)) {
    const pin = context.pinOf(change);
    if (!pin || !(pin.id ?? pin.digest)) continue;
    (change.type === "docker_service" ? servicePins : pins).set(fullName(pin.name), pin);
    if (pin.id && !pin.isRecorded)
      onHost.set(fullName(pin.name), () => context.about(change, () => refuseIfMoved(docker, pin)));
  }
  await noteImagesOnHost(
    docker,
    changes.filter((change) => context.pinOf(change)?.digest),
  );
  await Promise.all(Array.from(onHost.values(), (check) => check()));
}
