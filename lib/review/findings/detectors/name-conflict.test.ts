import { expect, test } from "vitest";
import {
  created,
  deleted,
  findingsOf,
  forgotten,
  hostWith,
  kept,
  refusing,
  replaced,
  replacedLate,
  said,
} from "@/lib/review/findings/testing";
import { nameConflict } from "./name-conflict";

const [a, b] = ["docker_container.a", "docker_container.b"];
const [web, old] = ['{ name = "web" }', '{ name = "web", id = "1" }'];
const host = hostWith({ container: [{ id: "1", name: "web" }], volume: [{ id: "data", name: "data" }] });

test.each([
  ["the host", [created(a, web)], /a: The name web is taken by the container web on the host/],
  ["what the plan forgets", [forgotten(b, old), created(a, web)], /on the host/],
  ["what the plan keeps", [kept(b, old), created(a, web)], /^docker_container.a: .* by docker_container.b\.$/],
  [
    "another new object",
    [created(a, '{ name = "x" }'), created(b, '{ name = "x" }')],
    /by docker_container.b.*\n.*by docker_container.a/,
  ],
  ["its own old object", [replacedLate(a, old, web)], /old object of docker_container.a/],
])("a name is taken by %s", async (_by, changes, message) =>
  expect(await said(nameConflict, changes, { host })).toMatch(message),
);

test.each([
  ["replaced in the usual order", [replaced(a, old, web)]],
  ["freed by the same plan", [deleted(b, old), created(a, web)]],
  ["new with each object", [replacedLate(a, old, "{ name = later }")]],
  ["that of another kind of object", [created("docker_network.a", web)]],
])("a name that is %s is free", async (_what, changes) => expect(await said(nameConflict, changes, { host })).toBe(""));

test("one name can be on two hosts", async () => {
  const hosts = new Map([
    ["p", hostWith()],
    ["far", { ...hostWith(), address: "far" }],
    ["alias", hostWith()],
  ]);
  expect(await said(nameConflict, [created(a, web), created(b, web, { provider: "far" })], { hosts })).toBe("");
  expect(await said(nameConflict, [created(a, web), created(b, web, { provider: "alias" })], { hosts })).not.toBe("");
});

test("an old instance that is deleted last is in its own block's way", async () => {
  const changes = [deleted(`${a}[0]`, old), created(`${a}["web"]`, web)];
  expect(await said(nameConflict, changes, { host, deletedLast: new Set([`${a}[0]`]) })).toContain("old object");
});

test("taking over a volume works, and so is only a warning", async () => {
  expect(await findingsOf(nameConflict, [created("docker_volume.a", '{ name = "data" }')], { host })).toMatchObject([
    { severity: "warning" },
  ]);
});

test("a host that does not answer leaves the plan's own conflicts, and a word that it was not checked", async () => {
  const findings = await findingsOf(nameConflict, [kept(b, old), created(a, web)], {
    host: { ...host, objects: refusing("It is down.") },
  });
  expect(findings).toMatchObject([
    { code: "name-conflict" },
    { code: "not-checked", message: "Not checked for name-conflict. It is down." },
  ]);
});
