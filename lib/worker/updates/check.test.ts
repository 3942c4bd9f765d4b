import { expect, test } from "vitest";
import { serve } from "@/lib/providers/docker/registry/testing";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { setRegistries } from "@/lib/server/hosts/registries";
import { claimJob } from "@/lib/server/queue/leases";
import { sealJson } from "@/lib/server/storage/vault";
import { newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { countUpdates, listUpdates, skipUpdate } from "@/lib/server/updates/listing";
import { planUpdate } from "@/lib/server/updates/plan-update";
import {
  isChecking,
  queueDueUpdateCheck,
  requestUpdateCheck,
  scheduleUpdateChecks,
} from "@/lib/server/updates/schedule";
import { holding } from "@/lib/worker/held-lease";
import { checkForUpdates } from "./check";

withDatabase();

/** A registry with one repository, two tags to a page, and an admin whose workspaces run its images. */
async function setUp() {
  await db().workspace.updateMany({ data: { archived: true } });
  const registry = { tags: ["1.0", "1.1", "2.0"], digest: "sha256:aaaaaaaa", isLimited: false, requests: [] };
  const { host } = await serve(({ method, url }, response) => {
    registry.requests.push(`${method} ${url}`);
    if (registry.isLimited) return response.writeHead(429, { "Retry-After": "21600" }).end();
    if (method === "HEAD") return response.writeHead(200, { "Docker-Content-Digest": registry.digest }).end();
    const rest = registry.tags.slice(registry.tags.indexOf(new URL(url, "http://a").searchParams.get("last")) + 1);
    const next = rest.length > 2 ? { Link: `</v2/shop/tags/list?last=${rest[1]}>; rel="next"` } : {};
    response.writeHead(200, next).end(JSON.stringify({ tags: rest.slice(0, 2) }));
  });
  const admin = await person("admin");
  const may = (permission, workspace?) => authorize(admin, permission, { workspace });
  await setRegistries(await may("server.settings"), [`http://${host}`]);
  const { id: hostId } = await db().host.create({
    data: { name: host, address: "unix:///nonexistent", aliases: [], sealedCredentials: sealJson({ logins: [] }) },
  });
  async function run(name, digest = "sha256:aaaaaaaa", workspace?) {
    workspace ??= await newWorkspace(admin);
    await db().workspace.update({ where: { name: workspace }, data: { hostId } });
    await addVersion(workspace, admin, [
      { ...newRecord("docker_image.a", { name, digest }), image: { name, id: digest, digest } },
    ]);
    return workspace;
  }
  const list = async (areSkipped = false) => listUpdates(await may("server.read"), 1, areSkipped);
  const offers = async () => (await list()).updates.map(({ step, target }) => `${step} ${target}`);
  async function check() {
    registry.requests = [];
    await requestUpdateCheck(await may("server.check-updates"));
    await holding(await claimJob({ kind: "updates" }), (held) => checkForUpdates(held, new AbortController().signal));
    return offers();
  }
  return { registry, shop: `${host}/shop`, may, run, list, offers, check };
}

test("an image is asked about once, and its updates show only to those who may see its workspace", async () => {
  const { registry, shop, run, list, check } = await setUp();
  const [, limited] = [
    await run(`${shop}:1.0`),
    await run(`${shop}:1.0`, "sha256:bbbbbbbb"),
    await run("127.0.0.1:1/shop:1.0"),
  ];
  await db().workspace.update({ where: { name: limited }, data: { restricted: true } });
  expect(await check()).toEqual(["minor 1.1", "major 2.0", "digest sha256:aaaaaaaa", "minor 1.1", "major 2.0"]);
  expect(registry.requests).toEqual([
    "HEAD /v2/shop/manifests/1.0",
    "GET /v2/shop/tags/list",
    "GET /v2/shop/tags/list?last=1.1",
  ]);
  expect((await list()).unchecked).toMatchObject([
    { reason: expect.stringContaining("The server does not contact 127.0.0.1:1") },
  ]);

  const viewer = await authorize(await person("viewer"), "server.read", {});
  expect(await countUpdates(viewer)).toBe(2);
  expect(JSON.stringify(await listUpdates(viewer, 1, false))).not.toContain(`"${limited}"`);
});

test("a skip lasts until there is a newer tag, and an apply ends the updates of the image that it replaced", async () => {
  const { registry, shop, may, run, list, offers, check } = await setUp();
  const workspace = await run(`${shop}:1.0`);
  await check();
  await skipUpdate(await may("workspace.plan", workspace), (await list()).updates[1].id, true);
  expect(await check()).toEqual(["minor 1.1"]);
  expect((await list(true)).updates).toMatchObject([{ target: "2.0" }]);

  await run(`${shop}:1.1`, undefined, workspace);
  expect([await offers(), await check()]).toEqual([[], []]);
  registry.tags.push("2.1");
  expect(await check()).toEqual(["major 2.1"]);
});

test("a new digest is planned once, by replacing what runs the old one", async () => {
  const { shop, may, run, list, check } = await setUp();
  const planner = await may("workspace.plan", await run(`${shop}:latest`, "sha256:bbbbbbbb"));
  expect(await check()).toEqual(["digest sha256:aaaaaaaa"]);
  const [{ id }] = (await list()).updates;
  const outcomes = await Promise.allSettled([planUpdate(planner, id), planUpdate(planner, id)]);
  expect(outcomes.map((one) => one.value?.options ?? one.reason.message)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ replaces: ["docker_image.a"], pulls: [`${shop}:latest`] }),
      "That update is planned already, as run 2.",
    ]),
  );
});

test("a registry that is at its limit is left alone for as long as it asks, and what was found stays", async () => {
  const { registry, shop, run, list, check } = await setUp();
  await run(`${shop}:1.1`);
  expect(await check()).toEqual(["major 2.0"]);
  await run(`${shop}:2.0`);
  registry.isLimited = true;
  expect(await check()).toEqual(["major 2.0"]);
  expect(registry.requests).toHaveLength(1);
  expect(await check()).toEqual(["major 2.0"]);
  expect(registry.requests).toEqual([]);
  expect((await list()).unchecked).toHaveLength(2);
});

test("the schedule queues a check only when one is due", async () => {
  const { may, check } = await setUp();
  const isQueued = () => queueDueUpdateCheck().then(() => isChecking());
  await check();
  expect(await isQueued()).toBe(false);
  await db().setting.delete({ where: { name: "image-updates" } });
  await scheduleUpdateChecks(await may("server.settings"), 0);
  expect(await isQueued()).toBe(false);
  await scheduleUpdateChecks(await may("server.settings"), 24);
  expect(await isQueued()).toBe(true);
});
