import { UNKNOWN } from "@/lib/providers/plain";
import { defineResource } from "@/lib/providers/resource";
import type { DockerClient } from "./client";
import { observe } from "./container-read";
import { createRequest, endpoint, limits } from "./container-request";
import { containerSchema, type Container } from "./container-schema";
import { inspectContainer, startContainer } from "./container-start";
import { uploadArchive } from "./container-upload";
import { ensureImage } from "./pull";
import { adopt, intendName, timeoutSeconds } from "./shared";

/** Docker reads a zero in an update as "leave as it is", so only a new container can lose one of these. */
const unremovableLimits = ["memory", "memory_reservation", "cpu_shares", "cpu_set"] as const;

async function joinNetworks(
  docker: DockerClient,
  id: string,
  { networks_advanced, network_mode }: Container,
): Promise<void> {
  if (networks_advanced.length === 0) return;
  // Docker has put the container on this network unasked, or without the block's settings.
  const first = network_mode === "default" ? "bridge" : network_mode;
  if (first === "bridge" || networks_advanced.some(({ name }) => name === first)) {
    await docker.call(`leave network ${first}`, (api) => api.getNetwork(first).disconnect({ Container: id }));
  }
  for (const network of networks_advanced) {
    const request = { Container: id, EndpointConfig: endpoint(network) };
    await docker.call(`connect to network ${network.name}`, (api) => api.getNetwork(network.name).connect(request));
  }
}

export const container = defineResource({
  version: 2,
  schema: containerSchema,
  plan(_docker: DockerClient, { prior, planned }) {
    if (!prior) return undefined;
    const restarts = !prior.must_run && planned.must_run;
    return {
      planned: restarts ? { exit_code: UNKNOWN, network_data: UNKNOWN } : {},
      replace: unremovableLimits.filter((name) => prior[name] && !planned[name]),
    };
  },
  async create(docker, planned, context) {
    const request = createRequest(planned);
    const archive = planned.upload.length > 0 && (await uploadArchive(planned, context.files));
    await ensureImage(
      docker,
      planned.image,
      { platform: planned.platform, timeout: planned.timeouts?.create },
      context,
    );
    await intendName(docker, planned.name, context);
    const { id } = await docker.call(`create container ${planned.name}`, (api) => api.createContainer(request));
    await context.identify(id);
    await joinNetworks(docker, id, planned);
    if (archive) {
      await docker.call(`upload files to ${planned.name}`, (api) =>
        api.getContainer(id).putArchive(archive, { path: "/" }),
      );
    }
    if (planned.start) await startContainer(docker, id, planned);
    return { id };
  },
  async read(docker, prior) {
    const found = await inspectContainer(docker, prior.id!);
    return found && observe(prior, found);
  },
  async update(docker, { prior, planned }) {
    const id = prior.id!;
    if (JSON.stringify(limits(prior)) !== JSON.stringify(limits(planned))) {
      await docker.call(`update container ${prior.name}`, (api) => api.getContainer(id).update(limits(planned)));
    }
    const shouldStart = planned.start && (planned.must_run || !prior.start);
    if (shouldStart && !(await inspectContainer(docker, id))?.State.Running) await startContainer(docker, id, planned);
  },
  async delete(docker, { id, name, destroy_grace_seconds, remove_volumes, timeouts }) {
    const seconds = timeoutSeconds(timeouts?.delete);
    if (destroy_grace_seconds && (await inspectContainer(docker, id!))?.State.Running) {
      await docker.find(
        `stop container ${name}`,
        (api) => api.getContainer(id!).stop({ t: destroy_grace_seconds }),
        seconds,
      );
    }
    await docker.find(
      `remove container ${name}`,
      (api) => api.getContainer(id!).remove({ force: true, v: remove_volumes }),
      seconds,
    );
  },
  settle: (docker, note) =>
    adopt(note, async (name) => {
      const found = await inspectContainer(docker, name);
      return found && { id: found.Id, created: found.Created };
    }),
});
