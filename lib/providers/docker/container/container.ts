import { randomBytes } from "node:crypto";
import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { ensureImage, inspectImage } from "@/lib/providers/docker/image/pull";
import { byName, nothingToImport } from "@/lib/providers/docker/shared";
import { NOTES } from "@/lib/providers/sdk/private-data";
import { defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { lookAtContainer } from "./condition";
import { amendPlan } from "./plan";
import { describe, observe } from "./read";
import { removeContainer } from "./remove";
import { createRequest, endpointWire, joinsAtCreation, limits, requireEngineSupport } from "./request";
import { type Container, containerSchema } from "./schema";
import { deleteContainer, renameContainer, restoreContainer, setAside } from "./set-aside";
import { IMPORTED } from "./spelling";
import { evidenceOf, inspectAsked, inspectContainer, startContainer } from "./start";
import { sendStored, storedAmong, takeBackUploads } from "./stored-uploads";
import { readUpload, sendUploads, type Upload } from "./upload";

const creation = byName("docker_container", async (docker, name) => {
  const found = await inspectContainer(docker, name);
  return found?.Name === `/${name}`
    ? { id: found.Id, created: found.Created, isUsed: found.State.Status !== "created" }
    : undefined;
});

async function joinNetworks(
  docker: DockerClient,
  id: string,
  { networks_advanced, network_mode }: Container,
): Promise<void> {
  if (networks_advanced.length === 0 || joinsAtCreation(networks_advanced)) return;
  // Docker has put the container on this network unasked, or without the block's settings.
  const first = network_mode === "default" ? "bridge" : network_mode;
  if (first === "bridge" || networks_advanced.some(({ name }) => name === first)) {
    await docker.call(`leave network ${first}`, (api) => api.getNetwork(first).disconnect({ Container: id }));
  }
  for (const network of networks_advanced) {
    const request = { Container: id, EndpointConfig: endpointWire.write(network) as object };
    await docker.call(`connect to network ${network.name}`, (api) => api.getNetwork(network.name).connect(request));
  }
}

/** While the container that it replaces has its name, a new one is made under another. */
async function nameToStartWith(docker: DockerClient, name: string, { predecessor }: ApplyContext): Promise<string> {
  const holder = predecessor && (await inspectContainer(docker, name));
  if (!holder || holder.Id !== predecessor.id || holder.Name !== `/${name}`) return name;
  return `${name}-new-${randomBytes(6).toString("hex")}`;
}

/** What to make a container from. One that an undo makes again gets the image that it ran, wherever its tag has gone. */
async function obtainImage(docker: DockerClient, planned: Container, context: ApplyContext): Promise<string> {
  const { name, image, platform, timeouts } = planned;
  const { imageId } = context;
  const ran = imageId && (await inspectImage(docker, imageId));
  if (ran) return (await inspectImage(docker, image))?.Id === ran.Id ? image : ran.Id;
  const { Id } = await ensureImage(docker, image, { platform, timeout: timeouts?.create }, context);
  if (imageId && !Id.endsWith(imageId))
    failCall("The old image is gone", `Container ${name} ran ${imageId}, and ${image} stands for another image now.`);
  return image;
}

/** A read shows that a container has stopped by turning `must_run` off. This note tells such a one from a job. */
const SERVICE = { role: "service" };

const serves = ({ start, must_run, attach }: Container): boolean => start && must_run && !attach;

export const container = defineResource({
  version: 2,
  schema: containerSchema,
  plan: amendPlan,
  async create(docker, planned, context) {
    await requireEngineSupport(docker, planned);
    const request = createRequest(planned);
    const uploads = planned.upload.map((block) => readUpload(block, context.files));
    const Image = await obtainImage(docker, planned, context);
    const { predecessor } = context;
    const name = await nameToStartWith(docker, planned.name, context);
    await creation.intend(docker, name, context);
    const { id } = await docker.call(`create container ${planned.name}`, (api) =>
      api.createContainer({ ...request, Image, name }),
    );
    await context.identify(id);
    let stored: Map<Upload, string>;
    try {
      await joinNetworks(docker, id, planned);
      stored = await storedAmong(docker, id, uploads);
      await sendUploads(
        docker,
        id,
        planned,
        uploads.filter((upload) => !stored.has(upload)),
      );
    } catch (thrown) {
      // The old container has not been touched, and goes on as if nothing had been tried.
      if (predecessor) await removeContainer(docker, { ...planned, id }, context);
      throw thrown;
    }
    await predecessor?.setAside();
    if (name !== planned.name) await renameContainer(docker, id, planned.name);
    await docker.endpoint.snapshots?.beforeStart(context);
    // Until it stopped, the old container was using the files that these overwrite.
    await sendStored(docker, { ...planned, id }, stored, context);
    return { id, ...(planned.start && (await startContainer(docker, id, planned, context))) };
  },
  async read(docker, prior) {
    const found = await inspectAsked(docker, prior.id!, prior);
    docker.refreshed.set(prior.id!, found);
    const now = found && observe(prior, found);
    return now && prior.must_run && !now.must_run ? { ...now, [NOTES]: SERVICE } : now;
  },
  async update(docker, { prior, planned }, context) {
    const id = prior.id!;
    if (JSON.stringify(limits(prior)) !== JSON.stringify(limits(planned))) {
      await docker.call(`update container ${prior.name}`, (api) => api.getContainer(id).update(limits(planned)));
    }
    const shouldStart = planned.start && (planned.must_run || !prior.start);
    const state = shouldStart ? (await inspectContainer(docker, id))?.State : undefined;
    if (state?.Paused) await docker.call(`unpause container ${prior.name}`, (api) => api.getContainer(id).unpause());
    else if (state && !state.Running) await startContainer(docker, id, planned, context);
  },
  delete: deleteContainer,
  async import(docker, id) {
    const found = (await inspectContainer(docker, id)) ?? nothingToImport("container", id);
    // A read takes an exit code of 0 for no change from none.
    const exit_code = found.State.Status === "exited" ? found.State.ExitCode : undefined;
    return { ...describe(found, await inspectImage(docker, found.Image)), exit_code, [NOTES]: IMPORTED };
  },
  settle: creation.settle,
  release: {
    retires: () => "aside",
    serves,
    setAside,
    look: lookAtContainer,
    evidence: evidenceOf,
    restore: restoreContainer,
    takeBack: takeBackUploads,
    async whyKept(docker, made, { role }) {
      const job = serves(made) || role === SERVICE.role ? undefined : await inspectContainer(docker, made.id!);
      if (job?.State.Status !== "exited") return undefined;
      // Docker removes no volume that a stopped container mounts, and the job's work goes with that volume.
      const isInTheWay = job.Mounts?.some(({ Name }) => Name && docker.endpoint.snapshots?.mayGiveWay(Name));
      return isInTheWay ? undefined : "it is a job that has run";
    },
  },
});
