import type { DockerClient } from "@/lib/providers/docker/connection/client";

/** The types that write no file and run no command. A container can, in a folder that it mounts. */
const LEAVES_FILES_ALONE = /^(random_|time_|tls_|terraform_data$|null_resource$|docker_(?!container$|service$))/;

/** Whether the steps that come before a resource's own may write its files. Nothing can write to an upload. */
export const mayChangeFiles = (docker: DockerClient, awaited: ReadonlySet<string>): boolean =>
  docker.endpoint.machine !== undefined && [...awaited].some((type) => !LEAVES_FILES_ALONE.test(type));

/** Whether those steps may set the engine up, as a provisioner that runs `docker swarm init` does. */
export const mayChangeEngine = (awaited: ReadonlySet<string>): boolean =>
  [...awaited].some((type) => !LEAVES_FILES_ALONE.test(type) && !/^(docker|local)_/.test(type));
