import { beforeAll, expect, test } from "vitest";
import { missing } from "@/lib/providers/docker/health/health";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { fillWorkloads } from "@/lib/server/health/workloads";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { search } from "./search";

withDatabase();
let admin;

const on = (ip, external) => ({ state: "running", ports: [{ ip, external, internal: 80, protocol: "tcp" }] });
/** The port in state, and how the container is now. */
const CONTAINERS = {
  picked: [32768, on("0.0.0.0", 32771)],
  web: [8080, on("127.0.0.1", 8080)],
  down: [8080, { state: "exited", problem: "stopped" }],
  looping: [undefined, { state: "restarting", problem: "crash-loop" }],
};

const hits = async (query, actor = admin) => (await search(await authorize(actor, "server.read", {}), query)).hits;

beforeAll(async () => {
  admin = await person("admin");
  const name = await newWorkspace(admin);
  const containers = Object.entries(CONTAINERS).map(([id, [external]]) => ({
    ...newRecord(`docker_container.${id}`, { id, ports: external ? [{ external }] : [] }),
    objectId: `docker_container ${id}`,
  }));
  const namesakes = Array.from({ length: 60 }, (_, index) => newRecord(`a_thing.stopped_8080[${index}]`, {}));
  await addVersion(name, admin, [...containers, ...namesakes]);
  await fillWorkloads();
  for (const [dockerId, [, now]] of Object.entries(CONTAINERS)) {
    const health = { ...missing("none"), ...now };
    await db().workload.updateMany({ where: { dockerId }, data: { health, problem: health.problem, outdated: false } });
  }
  await db().workspace.update({ where: { name }, data: { restricted: true } });
});

test.each([
  ["32771", ["picked"]],
  ["32768", []],
  ["localhost:32771", ["picked"]],
  ["0.0.0.0:32771->80/tcp", ["picked"]],
  ["32771:81", []],
  ["32771/udp", []],
  ["127.0.0.1:8080", ["web", "down"]],
  ["10.0.0.1:8080", ["down"]],
  ["8080:80", ["web", "down"]],
  ["crash-loop", ["looping"]],
  ["docker_container crash loop", ["looping"]],
  ["stopped 8080:80", ["down"]],
  ["unhealthy", []],
])("%s finds %j", async (query, expected) =>
  expect((await hits(query)).map(({ key }) => key.split(".")[1])).toEqual(expected),
);

test("what has the port or the problem comes before a page of names", async () => {
  const [web, down] = await hits("8080");
  expect(web.facts).toContainEqual({ label: "port", text: "127.0.0.1:8080:80" });
  expect(down.facts).toContainEqual({ label: "last port", text: "8080" });
  expect((await hits("stopped"))[0].key).toBe("docker_container.down");
});

test("a hit has its problem, whatever found it", async () =>
  expect(await hits("looping")).toMatchObject([{ key: "docker_container.looping", problem: "crash-loop" }]));

test.each(["32771", "crash-loop"])("%s finds nothing in a workspace that the reader may not see", async (query) =>
  expect(await hits(query, await person("viewer"))).toEqual([]),
);
