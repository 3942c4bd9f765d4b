import { beforeAll, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { findWaiting } from "@/lib/server/gate/waiting";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { saveHost } from "@/lib/server/hosts/hosts";
import { person, withDatabase } from "@/lib/server/testing";
import { findChoices } from "@/lib/server/workspaces/choices";
import { createWorkspace, newWorkspaceSchema } from "@/lib/server/workspaces/workspaces";
import { needsAttention } from "./attention";
import { selectContainers } from "./containers";
import { hostRows } from "./hosts";
import { workspaceRows } from "./workspaces";

withDatabase();
let admin, viewer;

const as = (actor) => authorize(actor, "server.read", {});
const attentionOf = async (actor) => needsAttention(await as(actor), await findWaiting(await as(actor)));
const names = async (actor, filter = {}, page = 1) =>
  (await workspaceRows(await as(actor), filter, page)).rows.map(({ name }) => name);

async function create(input) {
  const { name, ...place } = newWorkspaceSchema.parse(input);
  return createWorkspace(await authorize(admin, "server.create-workspace", {}), name, place);
}

async function breakContainers(name, count) {
  const { id: workspaceId, hostId } = await db().workspace.findUniqueOrThrow({ where: { name } });
  const fixed = { workspaceId, hostId, isService: false, duty: "serve", hidesPorts: false, outdated: false };
  const broken = (_, key) => ({ ...fixed, key: `c${key}`, dockerId: `c${key}`, problem: "stopped", since: new Date() });
  await db().workload.createMany({ data: Array.from({ length: count }, broken) });
}

beforeAll(async () => {
  [admin, viewer] = [await person("admin"), await person("viewer")];
  for (const name of ["first", "second"]) {
    const form = hostFormSchema.parse({ name, address: `unix:///nonexistent/${name}` });
    await saveHost(await authorize(admin, "server.settings", {}), form);
  }
  for (let index = 1; index <= 24; index++) await create({ name: `app-${index}`, project: " " });
  await create({ name: "prod", project: "Shop", host: "second" });
  await create({ name: "secret", project: "Merger", host: "second" });
  await create({ name: "old", project: "Blog" });
  await db().workspace.update({ where: { name: "secret" }, data: { restricted: true } });
  await db().workspace.update({ where: { name: "old" }, data: { archived: true } });
  await breakContainers("prod", 7);
  await breakContainers("secret", 1);
  await breakContainers("old", 1);
});

test("a workspace is not made on a host that does not exist", async () => {
  await expect(create({ name: "nowhere", host: "third" })).rejects.toThrow("No host has that name.");
  expect(await names(admin, { q: "nowhere" })).toEqual([]);
});

test("workspaces are listed by project, then without one, then archived, a page at a time", async () => {
  const first = await names(admin);
  expect(first).toHaveLength(25);
  expect(first.slice(0, 4)).toEqual(["secret", "prod", "app-1", "app-2"]);
  expect(await names(admin, {}, 2)).toEqual(["app-24", "old"]);
  expect(await names(admin, {}, 3)).toEqual([]);
});

test.each([
  [{ q: "SHOP pr" }, ["prod"]],
  [{ q: "%" }, []],
  [{ q: "00" }, []],
  [{ q: "app 20" }, ["app-20"]],
  [{ q: "merger" }, []],
  [{ host: "second" }, ["prod"]],
  [{ show: "problems" }, ["prod", "old"]],
  [{ show: "drifted" }, []],
])("a viewer's filter %o finds %o", async (filter, found) => expect(await names(viewer, filter)).toEqual(found));

test("attention and hosts count only what the reader may see", async () => {
  const { problems } = await attentionOf(viewer);
  expect(problems.count).toBe(7);
  expect(problems.shown.map(({ workspace }) => workspace)).toEqual(Array(5).fill("prod"));
  expect((await attentionOf(admin)).problems.count).toBe(8);
  expect((await hostRows(await as(viewer), 1)).rows[1]).toMatchObject({
    containers: 7,
    workspaces: [{ name: "prod", problems: 7 }],
  });
  const { rows } = await findChoices(await as(viewer), { of: "projects" });
  expect(rows.map(({ name }) => name)).toEqual(["Blog", "Shop"]);
});

test("what is live is not the run that was undone", async () => {
  for (const input of [1, 2]) await addVersion("app-1", admin, [newRecord("terraform_data.a", { input })]);
  const row = async () => (await workspaceRows(await as(admin), { q: "app-1" }, 1)).rows[0];
  expect((await row()).live.number).toBe(2);
  await db().run.updateMany({ where: { number: 2 }, data: { status: "failed", undo: { isWhole: true } } });
  expect(await row()).toMatchObject({ live: { number: 1 }, run: { number: 2, undone: true } });
});

test.each([
  [{}, "cba"],
  [{ sort: "name", order: "reverse" }, "cba"],
  [{ sort: "image" }, "bca"],
  [{ sort: "restarts" }, "cab"],
  [{ health: "problem" }, "c"],
  [{ health: "stale" }, "b"],
  [{ health: "well" }, "a"],
  [{ image: "Shop", host: "one" }, "ca"],
])("containers with %o are %s", (query, expected) => {
  const all = [
    { name: "a", image: "shop:10", host: "one", restarts: 1, problem: null, stale: false },
    { name: "b", image: "shop:2", host: "two", restarts: 0, problem: null, stale: true },
    { name: "c", image: "shop:9", host: "one", restarts: 5, problem: "crash-loop", stale: false },
  ];
  expect(selectContainers(all, query).map(({ name }) => name)).toEqual([...expected]);
});
