import { beforeAll, expect, test } from "vitest";
import { missing } from "@/lib/providers/docker/health/health";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { readContainers } from "@/lib/server/health/health";
import { fillWorkloads } from "@/lib/server/health/workloads";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { footprintsOn, saveHost } from "@/lib/server/hosts/hosts";
import { person, withDatabase } from "@/lib/server/testing";
import { createWorkspace } from "@/lib/server/workspaces/workspaces";
import { selectContainers } from "./containers";
import { listEverywhere } from "./everywhere";

withDatabase();
let admin, viewer, near, far;

const IMAGES = ["shop:10", "Shop:9", "my_db:1", "myxdb:1", undefined];
const PROBLEMS = [null, null, "stopped", null, "crash-loop"];
const as = (actor, permission = "server.read") => authorize(actor, permission, {});
const places = (rows) => rows.map(({ workspace, address }) => `${workspace} ${address}`);

/** Seven workspaces on the host `near`, of which the last is limited. Some of their containers are on `far`, which is silent. */
beforeAll(async () => {
  [admin, viewer] = [await person("admin"), await person("viewer")];
  for (const name of ["near", "far"])
    await saveHost(await as(admin, "server.settings"), hostFormSchema.parse({ name, address: `unix:///no/${name}` }));
  [far, near] = (await db().host.findMany({ orderBy: { name: "asc" } })).map(({ id }) => id);
  await db().host.update({ where: { id: near }, data: { seenAt: new Date() } });
  for (const [place, count] of [48, 1, 1, 1, 1, 1, 2].entries()) {
    await createWorkspace(await as(admin, "server.create-workspace"), `app-${place}`, { host: "near" });
    const records = Array.from({ length: count }, (_, index) => {
      const image = IMAGES[(index + place) % 5];
      const attributes = {
        id: `c${index % 6}`,
        ...(index !== 5 && { name: `web-${50 - index}` }),
        ...(image && { image }),
      };
      return { ...newRecord(`docker_container.web[${index}]`, attributes), objectId: `docker_container ${index}` };
    });
    await addVersion(`app-${place}`, admin, records);
  }
  await fillWorkloads();
  for (const [index, problem] of PROBLEMS.entries()) {
    const [state, startedAt] = [problem ? "exited" : "running", new Date(index * 1000).toISOString()];
    const health = { ...missing("none"), state, startedAt, problem, restarts: index * 4 };
    const data = { health, problem, outdated: index === 4, hostId: [near, far, near, null, near][index] };
    await db().workload.updateMany({ where: { dockerId: `c${index}` }, data });
  }
  await db().workspace.update({ where: { name: "app-6" }, data: { restricted: true } });
});

test.each([
  ...["health", "name", "workspace", "host", "image", "uptime", "restarts"].map((sort) => ({ sort })),
  ...["name", "uptime"].map((sort) => ({ sort, order: "reverse" })),
  ...["problem", "stopped", "stale", "well"].map((health) => ({ health })),
  { image: " SHOP", host: "near", sort: "name" },
  { image: "y_d" },
  { workspace: "app-1" },
])("the database selects %o as one workspace's table would", async (query) => {
  const expected = selectContainers(await readContainers({ restricted: false }), query);
  const grant = await as(viewer);
  const [first, second] = [await listEverywhere(grant, query, 1), await listEverywhere(grant, query, 2)];
  expect(expected).not.toEqual([]);
  expect(places([...first.rows, ...second.rows])).toEqual(places(expected));
  expect(first).toMatchObject({ count: expected.length, total: 53, hasMore: expected.length > 50 });
  expect(second).toMatchObject({ count: expected.length, total: 53, hasMore: false });
});

test("a limited workspace's containers are counted only for those who may see it", async () => {
  expect(await listEverywhere(await as(viewer), { workspace: "app-6" }, 1)).toMatchObject({ count: 0, rows: [] });
  expect(await listEverywhere(await as(admin), { workspace: "app-6" }, 1)).toMatchObject({ count: 2, total: 55 });
});

test("a host names the first workspaces that losing it would strand, with one that has left it, and counts the rest", async () => {
  const grant = await as(admin, "server.settings");
  const footprints = await footprintsOn(grant, near);
  expect(footprints.slice(4)).toEqual([
    "app-4 has docker_container.web[0] there.",
    "2 other workspaces may have objects there.",
  ]);
  expect(await footprintsOn(grant, near, ["app-1"])).toEqual([]);
  expect(await footprintsOn(grant, far)).toEqual([]);

  await db().run.updateMany({ where: { workspace: { name: "app-2" } }, data: { hosts: [{ id: far, providers: [] }] } });
  expect(await footprintsOn(grant, far)).toEqual(["app-2 may have docker_container.web[0] there."]);
});
