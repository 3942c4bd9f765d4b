import type { Provider } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { type Container, containerSchema } from "@/lib/providers/docker/container/schema";
import { noteImagesOnHost } from "@/lib/providers/docker/image/found";
import { attribute, toAttributes } from "@/lib/providers/sdk/plain";
import { despiteCutOff } from "./cut-off";
import { relinks } from "./in-use";
import { offersOf, textOf, usesOf } from "./names";
import { pastUpset } from "./past";
import { keepingNetworks, planContainerUpdate, planServiceUpdate } from "./plan-update";
import { failIfInUse } from "./obstacles";
import { membersAmong, mountersAmong, relink, vacateNetwork, vacateVolume } from "./relink";

/** Adds what no one resource can know: which objects use which, and what each needs when another changes. */
export function withLinks(provider: Provider, client: () => DockerClient): Provider {
  /** The containers that this apply deletes or connects again, and so may take off a network that goes. */
  let leavers = new Set<string>();
  /** Those that it deletes, and that have volumes from another container. */
  let borrowers: Container[] = [];
  // Two provider blocks may mean one host, and one name may be on two hosts.
  const onHost = <Named extends { name: string }>(named: Named): Named => ({
    ...named,
    name: `${client().endpoint.host} ${named.name}`,
  });

  return {
    ...provider,
    links: {
      offers: (type, object) => offersOf(type, object).map(onHost),
      uses: (type, object) => usesOf(type, object).map(onHost),
      pastUpset: async (type, object, use) =>
        type === "docker_container" ? pastUpset(client(), object, use) : undefined,
      async evicts(type, object) {
        const id = textOf(object, "id")!;
        if (type === "docker_network") return membersAmong(client(), id, leavers);
        return type === "docker_volume" ? (await mountersAmong(client(), id, borrowers)).map((one) => one.id!) : [];
      },
    },
    release: {
      ...provider.release!,
      expectRestore(type, object) {
        if (type === "docker_container") leavers.add(textOf(object, "id")!);
      },
    },
    async read(type, prior, context) {
      const now = await provider.read(type, prior, context);
      if (!now || type !== "docker_container") return now;
      return { ...now, value: await despiteCutOff(client(), prior.value, now.value) };
    },
    async planChange(type, change, context) {
      const { prior, needs = [] } = change;
      const config = prior && needs.includes("reconnect") ? keepingNetworks(prior.value, change.config) : change.config;
      const planned = await provider.planChange(type, { ...change, config }, context);
      if (!prior || planned.replacePaths.length > 0) return planned;
      const update = { prior: prior.value, planned: planned.value, config, needs };
      if (type === "docker_service") return { ...planned, value: planServiceUpdate(update) };
      return type === "docker_container" ? { ...planned, value: await planContainerUpdate(client(), update) } : planned;
    },
    async prepare(changes, context, all) {
      await failIfInUse(client(), changes, context, all);
      const leaving = all.filter(
        (change) => relinks(change) || (change.type === "docker_container" && !change.planned),
      );
      leavers = new Set(leaving.flatMap(({ prior }) => textOf(prior?.value, "id") ?? []));
      borrowers = leaving
        .flatMap(({ prior, planned }) => (prior && !planned ? toAttributes(containerSchema, prior.value) : []))
        .filter(({ volumes }) => volumes.some(({ from_container }) => from_container));
      if (all.some(({ planned }) => !planned)) await noteImagesOnHost(client(), changes);
      await provider.prepare?.(changes, context, all);
    },
    async applyChange(change, context) {
      const { type, prior, planned } = change;
      if (type === "docker_network" && !planned) await vacateNetwork(client(), textOf(prior?.value, "id")!, leavers);
      if (type === "docker_volume" && !planned)
        await vacateVolume(client(), textOf(prior?.value, "id")!, borrowers, context);
      if (planned && relinks(change)) {
        const mayRestart = attribute(planned.value, "exit_code")?.kind === "unknown";
        await relink(client(), toAttributes(containerSchema, planned.value), mayRestart, context);
      }
      return provider.applyChange(change, context);
    },
  };
}
