import { randomBytes } from "node:crypto";
import { WAS_THERE } from "@/lib/engine/release/was-there";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { removeSetAsideUsers } from "@/lib/providers/docker/container/set-aside";
import { takeOver } from "@/lib/providers/docker/ownership/claims";
import {
  byName,
  labelsBlock,
  labelsFromDocker,
  labelsToDocker,
  mayBeSecret,
  nothingToImport,
  text,
  unsupported,
} from "@/lib/providers/docker/shared";
import { computed, derivedFrom, optional, optionalComputed, replacing } from "@/lib/providers/sdk/fields";
import { NOTES } from "@/lib/providers/sdk/private-data";
import { lastUnlessNameIsReused } from "@/lib/providers/sdk/release";
import { defineResource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { inspectVolume as inspect, isEmpty } from "./contents";
import { isInUse, removeHelpersOn } from "./helpers";
import { FOUND, isAsRecorded, keepForeignSettings, MADE, requireOptions } from "./origin";
import { fillVolume } from "./snapshots";

/** A volume is made at once. One that turns up later is someone else's. */
const latestCreateMilliseconds = 30_000;

const creation = byName(
  "docker_volume",
  async (docker, name) => {
    const found = await inspect(docker, name);
    return found && { id: name, created: found.CreatedAt ?? "" };
  },
  latestCreateMilliseconds,
);

export const volume = defineResource({
  version: 1,
  schema: {
    ...derivedFrom(["name"], { id: optionalComputed(t.string), mountpoint: computed(t.string) }),
    ...replacing({
      name: optionalComputed(t.string),
      driver: { ...optionalComputed(t.string), resetsWhenRemoved: true },
      driver_opts: mayBeSecret(optional(t.map(t.string))),
      labels: labelsBlock,
    }),
    cluster: {
      nesting: "list",
      maxItems: 1,
      validate: unsupported,
      fields: {
        id: computed(t.string),
        availability: text,
        group: text,
        limit_bytes: text,
        required_bytes: text,
        scope: text,
        sharing: text,
        topology_preferred: text,
        topology_required: text,
        type: text,
      },
    },
  },
  plan: (_docker: DockerClient, change, context) => ({ planned: keepForeignSettings(change, context) }),
  async create(docker, planned, context) {
    const name = planned.name || randomBytes(32).toString("hex");
    // Docker's create succeeds on an existing volume. Users count on that to keep data, so it is adopted with a warning.
    const isNew = await creation.intend(docker, name, context);
    const snapshot = docker.endpoint.snapshots?.sourceFor(context.key);
    if (!isNew) {
      if (snapshot)
        failCall("The snapshot could not be restored", `Volume ${name} already exists, and stays as it is.`);
      await takeOver(docker, "docker_volume", name, true);
      requireOptions(name, planned.driver_opts, (await inspect(docker, name))?.Options);
      context.warn({
        summary: "The volume already exists",
        detail: `Volume ${name} is now managed by this configuration, so a destroy will delete it and its data.`,
      });
    }
    const options = { Name: name, Driver: planned.driver, DriverOpts: planned.driver_opts };
    await docker.call(`create volume ${name}`, (api) =>
      api.createVolume({ ...options, Labels: labelsToDocker(planned.labels) }),
    );
    // A volume that was there already must never be left tainted, as its replacement would erase it.
    if (isNew) await context.identify(name);
    if (snapshot) {
      context.progress("Restoring a snapshot");
      await fillVolume(docker, name, snapshot);
    }
    return { id: name, [NOTES]: isNew ? MADE : FOUND };
  },
  async read(docker, prior) {
    const found = await inspect(docker, prior.id!);
    if (!found) return undefined;
    const settings = { driver_opts: found.Options ?? undefined, labels: labelsFromDocker(found.Labels) };
    return {
      ...settings,
      name: found.Name,
      driver: found.Driver,
      mountpoint: found.Mountpoint,
      ...(!isAsRecorded(prior, settings) && { [NOTES]: FOUND }),
    };
  },
  async delete(docker, { id }, context) {
    await docker.endpoint.snapshots?.beforeErase(id!, context);
    await removeHelpersOn(docker, id!);
    await removeSetAsideUsers(docker, id!);
    await docker.find(`remove volume ${id}`, (api) => api.getVolume(id!).remove());
  },
  async import(docker, name) {
    const found = await inspect(docker, name);
    return { id: found?.Name ?? nothingToImport("volume", name), [NOTES]: FOUND };
  },
  settle: creation.settle,
  isMadeWhole: true,
  release: {
    retires: lastUnlessNameIsReused,
    async whyKept(docker, { id }, { origin }) {
      // To mount a volume that is gone would make it again.
      if (!(await inspect(docker, id!))) return undefined;
      if (origin === FOUND.origin) return WAS_THERE;
      if (docker.endpoint.snapshots?.mayGiveWay(id!)) return undefined;
      if (!(await isEmpty(docker, id!))) return "a container has written to it";
      return (await isInUse(docker, id!)) ? "a container still mounts it" : undefined;
    },
  },
});
