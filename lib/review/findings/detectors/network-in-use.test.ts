import { expect, test } from "vitest";
import { deleted, forgotten, hostWith, replaced, said } from "@/lib/review/findings/testing";
import { networkInUse } from "./network-in-use";

const NETWORK = '{ id = "n", name = "front" }';
const member = (name, rest = {}) => ({ id: name, name, networkIds: ["n"], ...rest });

test("a network that goes is held by the containers that the plan does not have", async () => {
  const container = [member("ours"), member("stray"), member("theirs", { stranger: "another workspace" })];
  const changes = [replaced("docker_network.a", NETWORK), replaced("docker_container.a", '{ id = "ours" }')];
  expect(await said(networkInUse, changes, { host: hostWith({ container }) })).toBe(
    "docker_network.a: Docker will not remove it while the container stray and a container of another workspace are on it.",
  );
});

test("the tasks of the plan's services hold nothing, and a network that is forgotten stays", async () => {
  const host = hostWith({ container: [member("task", { serviceId: "s" }), member("away", { networkIds: ["m"] })] });
  const changes = [deleted("docker_network.a", NETWORK), deleted("docker_service.a", '{ id = "s" }')];
  expect(await said(networkInUse, changes, { host })).toBe("");
  expect(await said(networkInUse, [forgotten("docker_network.a", NETWORK)], { host })).toBe("");
});
