import { expect, test } from "vitest";
import { pictureOf } from "@/lib/review/services/picture";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { compareVersions } from "@/lib/server/history/compare";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { saveHost } from "@/lib/server/hosts/hosts";
import { newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { liveOf, sceneOfComparison, sceneOfRun, volumeKey } from "./services";

withDatabase();

const volume = (label, name) => newRecord(label, { id: name, name });
const hostsIn = ({ drawable, hostOf }) => pictureOf(drawable, hostOf).hosts.map(({ host }) => host);

async function addHost(admin, name, sizes = {}) {
  const form = hostFormSchema.parse({ name, address: `unix:///nonexistent/${name}` });
  await saveHost(await authorize(admin, "server.settings", {}), form);
  const volumeSizes = Object.fromEntries(Object.entries(sizes).map(([name, bytes]) => [volumeKey(name), bytes]));
  const { id, address } = await db().host.update({ where: { name }, data: { disk: { volumeSizes } as never } });
  return { id, name, address, providers: [`provider["docker"].${name}`] };
}

test("sizes are told of the current version only, and only of the workspace's own volumes", async () => {
  const admin = await person("admin");
  const workspace = await newWorkspace(admin);
  const records = [volume("docker_volume.own", "own"), volume("data.docker_volume.other", "other")];
  await addVersion(workspace, admin, records);
  await addVersion(workspace, admin, [...records, volume("docker_volume.new", "new")]);
  const hosts = [await addHost(admin, "prod", { own: 1200, other: 99 })];
  await db().run.updateMany({ where: { workspace: { name: workspace } }, data: { hosts } });

  const grant = await authorize(admin, "workspace.read", { workspace });
  async function sizesUpTo(to) {
    const range = { from: 0, to };
    return (await liveOf(grant, await sceneOfComparison(grant, range, await compareVersions(grant, range)))).sizes;
  }
  expect(await sizesUpTo(2)).toEqual({ "docker_volume.own": 1200 });
  expect(await sizesUpTo(1)).toEqual({});
});

test("a run's objects are on their providers' hosts, and a plan made elsewhere has its providers and no health", async () => {
  const admin = await person("admin");
  const workspace = await newWorkspace(admin);
  await addVersion(workspace, admin, [volume("docker_volume.eu", "eu")]);
  const hosts = [await addHost(admin, "eu"), await addHost(admin, "us")];
  const changes = hosts.map(({ name }) => ({
    key: `docker_volume.${name}`,
    block: `docker_volume.${name}`,
    kind: "create" as const,
  }));
  const objects = changes.map(({ key }, index) => ({ key, provider: hosts[index].providers[0] }));
  const { id } = await db().run.findFirstOrThrow({ where: { workspace: { name: workspace } } });
  async function sceneAs(data) {
    await db().run.update({ where: { id }, data });
    return sceneOfRun(await authorize(admin, "run.read", { runId: id }), { changes, objects, graph: [] });
  }

  const own = await sceneAs({ hosts });
  expect(hostsIn(own)).toEqual(["eu", "us"]);
  expect(own.current).toBe("after");
  const external = await sceneAs({ hosts: [], kind: "externalPlan" });
  expect(hostsIn(external)).toEqual(["Provider docker.eu", "Provider docker.us"]);
  expect(external.current).toBeUndefined();
});
