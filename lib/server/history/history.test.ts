import { beforeEach, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { search } from "@/lib/server/search/search";
import { moveStateIn } from "@/lib/server/state-edits/state-runs";
import { fileSet, newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { compareVersions } from "./compare";
import { instancesOf } from "./instances";
import { describeResource, versionContents } from "./resources";
import { addVersion, newRecord } from "./testing";
import { resourceTimeline } from "./timeline";
import { describeVersions, downloadState } from "./versions";

withDatabase();
let admin, workspace;
beforeEach(async () => {
  admin = await person("admin");
  workspace = await newWorkspace(admin);
});

const may = (permission) => authorize(admin, permission, { workspace });
const write = (...records) => addVersion(workspace, admin, records);
const box = (name, attributes, options?) => newRecord(`docker_container.${name}`, attributes, options);
const from = (name) => ({ movedFrom: `docker_container.${name}` });
const shownRows = (rows) =>
  rows.filter(({ folded }) => !folded).map(({ path, before, after }) => `${path} ${before?.text} ${after?.text}`);

async function tangledHistory() {
  await write(box("a", { id: "1", memory: 64 }), box("gone", { id: "9" }));
  await write(box("b", { id: "1", memory: 64 }, from("a")), box("gone", { id: "9" }));
  await write(box("b", { id: "2", memory: 128 }), box("a", { id: "3" }));
  await write(box("c", { id: "2", memory: 256 }, from("b")), box("a", { id: "3" }));
}

test("a version adds rows only for what changed", async () => {
  const records = Array.from({ length: 600 }, (_, index) => box(`n${index}`, { id: String(index) }));
  await write(...records);
  const rows = async () =>
    (await db().blob.count()) + (await db().resourceRevision.count()) + (await db().address.count());
  const before = await rows();
  await write(...records.with(7, box("n7", { id: "new" })));
  expect((await rows()) - before).toBe(2);
});

test("a comparison follows a record through its moves, even once another has its old address", async () => {
  await tangledHistory();
  const { changes, graph } = await compareVersions(await may("workspace.read"), { from: 1, to: 4 });
  expect(changes.map(({ key, kind, notes, rows }) => [key, kind, ...notes, ...shownRows(rows)])).toEqual([
    ["docker_container.a", "create", "id undefined 3"],
    ["docker_container.c", "replace", "Moved from docker_container.a.", "memory 64 256"],
    ["docker_container.gone", "destroy", "id 9 undefined"],
  ]);
  expect(graph.map(({ id }) => id).sort()).toEqual(changes.map(({ key }) => key));
});

test("a timeline goes back through moves and replacements, and what is gone keeps its page", async () => {
  await tangledHistory();
  const grant = await may("workspace.read");
  const timeline = async (name, serial = 4) =>
    (await resourceTimeline(grant, { key: `docker_container.${name}`, serial, page: 1 })).entries.map(
      ({ version, kind }) => `${version.serial} ${kind}`,
    );
  expect(await timeline("c")).toEqual(["4 update", "3 replace", "2 move", "1 create"]);
  expect(await timeline("a")).toEqual(["3 create", "2 move", "1 create"]);
  expect(await timeline("gone")).toEqual(["3 destroy", "1 create"]);
  expect(await timeline("gone", 2)).toEqual(["1 create"]);

  const describe = async (name) =>
    describeResource(grant, 4, await versionContents(grant, 4), `docker_container.${name}`);
  expect(await describe("b")).toMatchObject({ gone: { serial: 4, movedTo: "docker_container.c" } });
  expect(await describe("gone")).toMatchObject({ gone: { serial: 3 }, attributes: [{ path: "id" }] });
  expect(await describe("never")).toBeUndefined();
});

test("a record that takes the address another leaves in the same version is a new one", async () => {
  await write(box("a", { id: "1" }));
  await write(box("b", { id: "1" }, from("a")), box("a", { id: "2" }));
  const grant = await may("workspace.read");
  expect((await describeVersions(grant, [2])).get(2)).toMatchObject({ added: 1, changed: 1, removed: 0 });
  const { entries } = await resourceTimeline(grant, { key: "docker_container.a", serial: 2, page: 1 });
  expect(entries.map(({ kind }) => kind)).toEqual(["create", "move", "create"]);
});

test("search finds a container by each tag of its image", async () => {
  const image = `sha256:${"cd".repeat(32)}`;
  const tags = ["caddy:2.8", "caddy:stable"];
  await write(
    ...tags.map((name, index) => newRecord(`docker_image.n${index}`, { name, image_id: image })),
    box("a", { image }),
  );
  for (const tag of tags) {
    const { hits } = await search(await authorize(admin, "server.read", {}), tag);
    expect(
      hits.map(({ key }) => key),
      tag,
    ).toContain("docker_container.a");
  }
});

test("search finds by address, name, id, image and port, and finds no secret and no hidden workspace", async () => {
  const [id, imageId] = ["c0ffee8081".padEnd(64, "0"), `sha256:${"ab".repeat(32)}`];
  const odd = 'module.a["x/y"].docker_container.web["Цена 100%"]';
  const kept = [
    newRecord("docker_image.proxy", { name: "docker.io/library/nginx:1.27", image_id: imageId }),
    newRecord(odd, { id, name: "Front-End", image: imageId, ports: [{ internal: 80, external: 8080 }] }),
    box("vault", { name: "hunter2", image: "redis", ports: [{ external: 18080 }] }, { secret: "name" }),
  ];
  await write(...kept, box("old", { image: "nginx:1.27" }));
  await write(...kept);
  const found = async (query, actor = admin) =>
    (await search(await authorize(actor, "server.read", {}), query)).hits
      .filter((hit) => hit.workspace === workspace)
      .map(({ key }) => key);

  expect(await found("nginx:1.27")).toEqual(["docker_image.proxy", odd, "docker_container.old"]);
  for (const query of [
    "8080",
    "port 8080",
    ":8080/tcp",
    id,
    id.slice(0, 12),
    "front-end",
    "цена",
    "%",
    odd,
    "docker_container nginx 8080",
  ])
    expect(await found(query), query).toEqual([odd]);
  expect(await found("redis:latest")).toEqual(["docker_container.vault"]);
  for (const query of ["hunter2", "808", "8081", "front_end", "\\", "\0zzz"])
    expect(await found(query), query).toEqual([]);

  const outsider = await person("approver");
  expect(await found("8080", outsider)).toEqual([odd]);
  await db().workspace.update({ where: { name: workspace }, data: { restricted: true } });
  expect(await found("8080", outsider)).toEqual([]);
});

test("the address of a block or a module stands for its instances", async () => {
  const keys = ["a_box.x[0]", "a_box.x[1]", "a_box.xy", 'module.m["a"].a_box.x[0]', 'module.m["b"].a_box.x[0]'];
  await write(...[...keys, "a_box.old[0]"].map((key) => newRecord(key, {})));
  await write(...keys.map((key) => newRecord(key, {})));
  const grant = await may("workspace.read");
  const within = async (address) => instancesOf(grant, 2, await versionContents(grant, 2), address);
  const keysIn = async (address) => (await within(address)).map(({ key }) => key);

  expect(await keysIn("a_box.x")).toEqual(keys.slice(0, 2));
  for (const address of ["module.m", "module.m.a_box.x"]) expect(await keysIn(address)).toEqual(keys.slice(3));
  expect(await keysIn('module.m["b"]')).toEqual(keys.slice(4));
  expect(await within("a_box.old")).toMatchObject([{ key: "a_box.old[0]", mark: "gone" }]);
  for (const address of ["a_box.x[2]", "module", "[", "a_box"]) expect(await keysIn(address)).toEqual([]);
});

test("a foreign, older or broken state is refused, and leaves no run", async () => {
  await write(box("a", { id: "a".repeat(64) }));
  await write(box("a", { id: "b".repeat(64) }));
  const own = await downloadState(await may("workspace.download-state"), 2);
  const changed = (fields) => JSON.stringify({ ...JSON.parse(own), ...fields });
  const moveIn = async (content) => moveStateIn(await may("workspace.plan"), fileSet({ state: content }));

  await expect(moveIn(changed({ serial: 9, lineage: "other" }))).rejects.toThrow(/another lineage/);
  await expect(moveIn(changed({ serial: 1 }))).rejects.toThrow(/serial 1, and the workspace is at 2/);
  await expect(moveIn(own.slice(0, 200))).rejects.toThrow(/cut short/);
  await expect(moveIn(changed({ version: 3 }))).rejects.toThrow(/version 4/);
  await expect(moveIn(changed({ serial: 9 }).replace("b".repeat(64), "web"))).rejects.toThrow(/not a whole Docker id/);
  await expect(moveIn(changed({ serial: 9 }).replace('"name":"a"', '"name":"a b"'))).rejects.toThrow(/not a name/);
  expect((await may("workspace.read")).workspace.runCount).toBe(2);

  const fromPowerShell = Buffer.from(`\uFEFF${changed({ serial: 9 })}`, "utf16le");
  expect(await moveIn(fromPowerShell)).toMatchObject({ number: 3, kind: "stateEdit", operation: { kind: "move-in" } });
});

test("old versions keep their lineage when a state with another moves in", async () => {
  await write(box("a", { id: "1" }));
  const download = async (serial) => downloadState(await may("workspace.download-state"), serial);
  const first = await download(1);
  await addVersion(workspace, admin, [box("b", { id: "2" })], { lineage: "other", serial: 57 });
  expect(await download(1)).toBe(first);
  expect(JSON.parse(await download(57))).toMatchObject({ lineage: "other", serial: 57 });
});
