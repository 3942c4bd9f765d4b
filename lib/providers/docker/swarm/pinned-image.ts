import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { fullName, isTag } from "@/lib/providers/docker/image/reference";
import { stagingOf } from "@/lib/providers/docker/image/staging";
import { NOTES, type Notes } from "@/lib/providers/sdk/private-data";
import type { Service } from "./service-schema";

// Swarm is given NAME@DIGEST, so that every node runs the approved image. State keeps the name, and a note keeps the pin.

const containerOf = (service: Service): Service["task_spec"][0]["container_spec"][0] =>
  service.task_spec[0].container_spec[0];

/** The service as Swarm is to have it, and what to note. A later update, or an undo, keeps the digest while the name stays. */
export function withPin(
  docker: DockerClient,
  planned: Service,
  { pinned = "" }: Notes,
): Readonly<{ service: Service; noted: { [NOTES]?: Notes } }> {
  const { image } = containerOf(planned);
  const [name, kept] = pinned.split("@");
  const isSameName = kept && fullName(name) === fullName(image);
  const digest = isTag(image) && (isSameName ? kept : stagingOf(docker).servicePins.get(fullName(image))?.digest);
  if (!digest) return { service: planned, noted: pinned ? { [NOTES]: { pinned: "" } } : {} };
  const service = structuredClone(planned);
  containerOf(service).image = `${image}@${digest}`;
  return { service, noted: { [NOTES]: { pinned: containerOf(service).image } } };
}

/** Takes our own pin off what was read. Any other digest is drift. */
export function withoutPin(found: Service, { pinned }: Notes): Service {
  const container = containerOf(found);
  if (container.image === pinned) [container.image] = pinned.split("@");
  return found;
}
