import { expect, test } from "vitest";
import {
  created,
  deleted,
  findingsOf,
  forgotten,
  hostWith,
  kept,
  replaced,
  replacedLate,
  said,
  updated,
} from "@/lib/review/findings/testing";
import { inUse } from "./in-use";

const NETWORK = '{ id = "n", name = "front" }';
const VOLUME = '{ id = "rows", name = "rows" }';
const member = (name, rest = {}) => ({ id: name, name, networkIds: ["n"], ...rest });
const onFront = (rest = "") => `{ id = "ours", networks_advanced = [{ name = "front" }], ${rest} }`;
const withOurs = { host: hostWith({ container: [member("ours")] }) };

test("a network that goes is held by the containers that the plan does not have", async () => {
  const container = [member("ours"), member("stray"), member("theirs", { stranger: "another workspace" })];
  const changes = [replaced("docker_network.a", NETWORK), replaced("docker_container.a", '{ id = "ours" }')];
  expect(await said(inUse, changes, { host: hostWith({ container }) })).toBe(
    "docker_network.a: The network front cannot be removed while the container stray and a container of another workspace use it.",
  );
});

test("the tasks of the plan's services hold nothing, and a network that is forgotten stays", async () => {
  const host = hostWith({ container: [member("task", { serviceId: "s" }), member("away", { networkIds: ["m"] })] });
  const changes = [deleted("docker_network.a", NETWORK), deleted("docker_service.a", '{ id = "s" }')];
  expect(await said(inUse, changes, { host })).toBe("");
  expect(await said(inUse, [forgotten("docker_network.a", NETWORK)], { host })).toBe("");
});

test.each([
  kept("docker_container.a", onFront()),
  updated("docker_container.a", onFront(), onFront("memory = 64")),
  replaced("docker_container.a", onFront()),
  created("docker_container.a", onFront()),
])("a dropped network is held by a container that still names it ($action)", async (change) => {
  const subject = change.action === "create" ? {} : withOurs;
  expect(await said(inUse, [deleted("docker_network.a", NETWORK), change], subject)).toBe(
    "docker_network.a: The network front cannot be removed while docker_container.a uses it.",
  );
});

test("a container that is connected again does not hold a replaced network", async () => {
  const changes = [
    replaced("docker_network.a", NETWORK, '{ name = "front" }'),
    updated("docker_container.a", onFront(), onFront("network_data = later")),
  ];
  expect(await said(inUse, changes, withOurs)).toBe("");
});

test("a volume is held by a stopped container too, and by one that is yet to be made", async () => {
  const host = hostWith({ container: [{ id: "old", name: "old", volumes: [{ name: "rows" }] }] });
  const changes = [
    deleted("docker_volume.a", VOLUME),
    created("docker_container.a", '{ volumes = [{ volume_name = "rows" }] }'),
  ];
  expect(await said(inUse, changes, { host })).toBe(
    "docker_volume.a: The volume rows cannot be removed while docker_container.a and the container old use it.",
  );
});

test("a volume that is used cannot be made first under its old name", async () => {
  const host = hostWith({ container: [{ id: "ours", name: "ours", volumes: [{ name: "rows" }] }] });
  const changes = [replacedLate("docker_volume.a", VOLUME), replacedLate("docker_container.a", '{ id = "ours" }')];
  expect(await said(inUse, changes, { host })).toContain("under the same name, while docker_container.a uses that");
});

test("a config is held by another's service, and let go by an update of ours", async () => {
  const service = ["ours", "theirs"].map((name) => ({ id: name, name, fileIds: ["c"] }));
  const changes = [
    deleted("docker_config.a", '{ id = "c", name = "settings" }'),
    updated("docker_service.a", '{ id = "ours" }', '{ id = "ours" }'),
  ];
  expect(await said(inUse, changes, { host: hostWith({ service }) })).toBe(
    "docker_config.a: The config settings cannot be removed while the service theirs uses it.",
  );
});

test.each([
  [deleted, "error"],
  [replaced, "warning"],
])(
  "a sidecar outside the plan holds a container that is dropped, and is warned of otherwise",
  async (change, severity) => {
    const host = hostWith({ container: [{ id: "side", name: "side", isRunning: true, gateway: "g" }] });
    const findings = await findingsOf(inUse, [change("docker_container.a", '{ id = "g", name = "vpn" }')], { host });
    expect(findings).toMatchObject([{ severity, message: expect.stringContaining("the container side") }]);
  },
);
