import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { ownableContainer, withoutStrangers } from "@/lib/providers/docker/ownership/whose";
import { computed } from "@/lib/providers/sdk/fields";
import { defineDataSource } from "@/lib/providers/sdk/resource";
import { t } from "@/lib/values/type";

const summary = t.object({
  command: t.string,
  created: t.number,
  id: t.string,
  image: t.string,
  image_id: t.string,
  labels: t.map(t.string),
  names: t.list(t.string),
  state: t.string,
  status: t.string,
});

export const containersDataSource = defineDataSource({
  schema: {
    id: computed(t.string),
    // Docker does not say which parts of these are secret.
    containers: {
      ...computed(t.list(summary)),
      concealed: [
        [null, "command"],
        [null, "labels"],
      ],
    },
  },
  async read(docker: DockerClient) {
    const all = await docker.call("list the containers", (api) => api.listContainers({ all: true }));
    return {
      id: "docker_containers",
      containers: (await withoutStrangers(docker, all, ownableContainer)).map((container) => ({
        command: container.Command,
        created: container.Created,
        id: container.Id,
        image: container.Image,
        image_id: container.ImageID,
        labels: container.Labels ?? {},
        names: container.Names,
        state: container.State,
        status: container.Status,
      })),
    };
  },
});
