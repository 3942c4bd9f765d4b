import { beforeEach, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { listActivity } from "./activity";
import { addVersion, newRecord } from "./testing";

withDatabase();
let admin, workspace, workspaceId;

const reading = () => authorize(admin, "workspace.read", { workspace });
const list = async (kind = "all", page = 1, size?) => listActivity(await reading(), { kind, page, size });

beforeEach(async () => {
  admin = await person("admin");
  workspace = await newWorkspace(admin);
  workspaceId = (await reading()).workspace.id;
});

const idOf = (digit) => `sha256:${String(digit).repeat(64)}`;
const image = (name, digit) => newRecord("docker_image.shop", { name, image_id: idOf(digit) });
const container = (name, image, options = {}) => ({
  ...newRecord(`docker_container.${name}`, { name, image }, options),
  objectId: `docker_container ${name}`,
});

test("a version has the images that it changed, by their names", async () => {
  const db16 = container("db", "postgres:16");
  for (const records of [
    [image("shop:1", 1), container("web", idOf(1)), container("worker", idOf(1)), db16],
    [image("shop:2", 2), container("web", idOf(2)), container("worker", idOf(2)), db16],
    [image("shop:2", 3), container("web", idOf(3))],
    [image("shop:2", 3), container("front", idOf(3), { movedFrom: "docker_container.web" })],
    [container("front", "private:1", { secret: "image" })],
  ])
    await addVersion(workspace, admin, records);
  const [fifth, fourth, third, second, first] = (await list()).entries.map(({ version }) => version.images);
  expect(first.map(({ before, after }) => [before, after.name])).toEqual([
    [undefined, "postgres:16"],
    [undefined, "shop:1"],
  ]);
  expect(second).toMatchObject([
    { before: { name: "shop:1" }, after: { name: "shop:2" }, containers: ["web", "worker"] },
  ]);
  expect(third).toMatchObject([{ before: { name: "shop:2", id: idOf(2) }, after: { name: "shop:2", id: idOf(3) } }]);
  expect(fourth).toEqual([]);
  expect(fifth).toEqual([]);
});

test("runs, restarts and changes of health are one list, which is filtered and paged", async () => {
  const at = (seconds) => new Date(Date.UTC(2026, 0, 1, 0, 0, seconds));
  const key = "docker_container.web";
  await addVersion(workspace, admin, [container("web", "shop:1")]);
  await db().stateVersion.updateMany({ where: { workspaceId }, data: { createdAt: at(0) } });
  const { id } = await queueRun(admin, workspace, { "main.tf": "" });
  await db().run.update({ where: { id }, data: { createdAt: at(150) } });
  // The second is Docker's word of the restart that was asked for.
  for (const [seconds, problem, was] of [[100, "unhealthy"], [205], [300, null, "unhealthy"], [400]])
    await db().healthChange.create({ data: { workspaceId, key, serial: 1, at: at(seconds), problem, was } });
  for (const [seconds, action] of [
    [200, "restart"],
    [500, "restart"],
    [501, "restart-failed"],
  ])
    await db().auditEntry.create({
      data: { workspaceId, at: at(seconds), actor: "ann", action: `container.${action}`, detail: key },
    });

  const all = [
    { kind: "restart", name: "web", by: "ann", failed: true },
    { kind: "restart", at: at(400) },
    { kind: "health", was: "unhealthy" },
    { kind: "restart", by: "ann", failed: false },
    { run: { number: 2 } },
    { kind: "health", problem: "unhealthy" },
    { run: { number: 1 }, version: { serial: 1, stayedHealthy: null } },
  ];
  expect(await list()).toMatchObject({ entries: all, hasMore: false });
  expect(await list("all", 2, 3)).toMatchObject({ entries: all.slice(3, 6), hasMore: true });
  expect(await list("all", 3, 3)).toMatchObject({ entries: all.slice(6), hasMore: false });
  for (const [kind, places] of Object.entries({ runs: [4, 6], versions: [6], restarts: [0, 1, 3], health: [2, 5] }))
    expect((await list(kind)).entries, kind).toMatchObject(places.map((place) => all[place]));
});
