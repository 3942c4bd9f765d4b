import { readlinkSync } from "node:fs";
import Dockerode from "dockerode";
import { expect } from "vitest";
import { toJson } from "@/lib/values/json";
import { find, imageName, standing } from "./stack";

// What a trial does to the engine by hand, and what it sees there. None of it goes through Plandock.

const api = new Dockerode({ socketPath: process.env.DOCKER_HOST?.replace("unix://", "") });
const inspect = ({ name }) => api.getContainer(name).inspect();
const listed = ({ prefix }) => api.listContainers({ all: true, filters: { name: [`^/${prefix}-`] } });

export const BASE_IMAGES = ["alpine:3.21", "alpine:3.22"];

/** Points the tag of each pulled image at one of the base images in the lab's registry, as its revision says. */
export async function publish({ images }) {
  const [library, type] = ["http://127.0.0.1:5000/v2/library", "application/vnd.docker.distribution.manifest.v2+json"];
  async function create(method, url, request = {}) {
    expect((await fetch(url, { method, ...request })).status).toBe(201);
  }
  for (const { name, revision } of images.filter(({ isBuilt }) => !isBuilt)) {
    const source = `${library}/${BASE_IMAGES[revision % 2].replace(":", "/manifests/")}`;
    const body = await (await fetch(source, { headers: { accept: type } })).text();
    const { config, layers } = JSON.parse(body);
    for (const { digest } of [config, ...layers])
      await create("POST", `${library}/${name}/blobs/uploads/?mount=${digest}&from=library/alpine`);
    await create("PUT", `${library}/${name}/manifests/pulled`, { headers: { "content-type": type }, body });
  }
}

/** What a refused apply must leave as it is. */
export async function snapshot(stack) {
  const all = await Promise.all((await listed(stack)).map(({ Id }) => api.getContainer(Id).inspect()));
  return Object.fromEntries(
    all.map(({ Name, Id, State, NetworkSettings }) => [
      Name,
      [Id, State.Status, State.StartedAt, NetworkSettings.Networks],
    ]),
  );
}

async function stop(stack, target) {
  const container = api.getContainer(target.name);
  if ((await container.inspect()).State.Running) await container.kill().catch(() => undefined);
  await container.wait();
  // The processes in its namespace end with it.
  for (const one of standing(stack.containers))
    if (one.namespaceMode === "pid_mode" && one.namespace?.to === target.id) await stop(stack, one);
}

/** Does something to the running stack, and says what. */
export async function disturb(stack, { pick }) {
  const [container, network] = [pick(standing(stack.containers)), pick(standing(stack.networks))];
  const held = pick([...standing(stack.networks), ...standing(stack.volumes)]);
  const action = pick(["stop", "restart", "prune", "hold"]);
  if (action === "prune" && network) {
    const isOn = ({ networks, mode }) => [...networks, mode].some((link) => link?.to === network.id);
    for (const one of standing(stack.containers).filter(isOn)) await stop(stack, one);
    await api.getNetwork(network.name).remove();
    return `prune ${network.id}`;
  }
  if (action === "hold" && held) {
    const HostConfig = stack.networks.includes(held) ? { NetworkMode: held.name } : { Binds: [`${held.name}:/held`] };
    const name = `${stack.prefix}-stranger`;
    await (await api.createContainer({ name, Image: BASE_IMAGES[0], Cmd: ["sleep", "600"], HostConfig })).start();
    return `hold ${held.id}`;
  }
  if (!container) return "nothing";
  await stop(stack, container);
  if (action === "restart") await api.getContainer(container.name).start();
  return `${action === "restart" ? action : "stop"} ${container.id}`;
}

export async function dismissStranger({ prefix }) {
  for (const { Id } of await api.listContainers({ all: true, filters: { name: [`^/${prefix}-stranger$`] } }))
    await api.getContainer(Id).remove({ force: true });
}

const namespaceOf = ({ State }, kind) => readlinkSync(`/proc/${State.Pid}/ns/${kind}`);
const portOf = ({ NetworkSettings }) => Number(NetworkSettings.Ports["80/tcp"][0].HostPort);

async function expectContainer(stack, one, outputs) {
  const info = await inspect(one);
  const of = (link) => find(stack, link);
  expect(info.State.Status, one.name).toBe("running");

  const image = of(one.image);
  const wanted = await api.getImage(image.isBuilt ? imageName(image) : BASE_IMAGES[image.revision % 2]).inspect();
  expect(info.Image, `the image of ${one.name}`).toBe(wanted.Id);
  if (image.isBuilt) expect(wanted.Config.Labels.revision).toBe(`${image.name} ${image.revision}`);

  for (const link of [...one.networks, ...(one.mode ? [one.mode] : [])]) {
    const { Containers, Labels } = await api.getNetwork(of(link).name).inspect();
    expect(Object.keys(Containers), `the members of ${of(link).name}`).toContain(info.Id);
    expect(Labels.revision).toBe(String(of(link).revision));
    if (link !== one.mode) expect(info.NetworkSettings.Networks[of(link).name].Aliases).toContain("member");
  }
  const mounted = info.Mounts.map(({ Name }) => Name);
  for (const volume of [...one.volumes, ...(one.donor ? of(one.donor).volumes : [])].map(of)) {
    expect(mounted, `the volumes of ${one.name}`).toContain(volume.name);
    if (!volume.isDropped)
      expect((await api.getVolume(volume.name).inspect()).Labels.revision).toBe(String(volume.revision));
  }
  for (const [link, kind] of [
    [one.gateway, "net"],
    [one.namespace, one.namespaceMode.replace("_mode", "")],
  ])
    if (link) expect(namespaceOf(info, kind), one.name).toBe(namespaceOf(await inspect(of(link)), kind));
  if (one.hasPort && !one.isGrouped) expect(toJson(outputs.get(one.id)), `the output ${one.id}`).toBe(portOf(info));
  if (one.watches) expect(info.Config.Env).toContain(`PORT=${portOf(await inspect(of(one.watches)))}`);
}

export async function expectWorking(stack, outputs) {
  const names = (await listed(stack))
    .map(({ Names }) => Names[0].slice(1))
    .filter((name) => !name.endsWith("stranger"));
  expect(names.sort()).toEqual(
    standing(stack.containers)
      .map(({ name }) => name)
      .sort(),
  );
  for (const one of standing(stack.containers)) await expectContainer(stack, one, outputs);
}
