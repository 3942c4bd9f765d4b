import { expect, test } from "vitest";
import { reviewPlan } from "./review";
import { changeOf, redact } from "./testing";

const [OLD, OTHER] = ["a", "b"].map((digit) => `sha256:${digit.repeat(64)}`);
const node = (id, ...needs) => ({ id, kind: id.startsWith("docker") ? "resource" : "local", needs });

function namesIn(changes, graph = [], causes = {}) {
  const plan = { changes, drift: [], outputs: [], priorState: { records: new Map() } };
  const viewed = reviewPlan(plan, graph, redact, causes).changes;
  return Object.fromEntries(viewed.map(({ key, name, image }) => [key, { name, image }]));
}

const image = (address, tag) =>
  changeOf(
    address,
    "delete-create",
    `{ name = "shop:1", image_id = "${OLD}" }`,
    `{ name = "shop:${tag}", image_id = later }`,
  );
const web = (action, before, after) =>
  changeOf(
    "docker_container.web",
    action,
    ...[before, after].map((id) => (id ? `{ name = "web", image = ${id} }` : "null")),
  );

test("an image that is not pulled yet is named by the block that the container refers to", () => {
  const graph = [node("docker_image.a"), node("local.id", "docker_image.a"), node("docker_container.web", "local.id")];
  const names = namesIn([image("docker_image.a", 2), web("delete-create", `"${OLD}"`, "later")], graph);
  expect(names["docker_image.a"]).toEqual({ name: "shop:2" });
  expect(names["docker_container.web"]).toEqual({ name: "web", image: { before: "shop:1", after: "shop:2" } });
});

test("of several images, the one that a cause names is meant, and with no cause none is guessed", () => {
  const changes = [image("docker_image.a[0]", 2), image("docker_image.a[1]", 3), web("create", null, "later")];
  const graph = [node("docker_image.a"), node("docker_container.web", "docker_image.a")];
  const causes = { "docker_container.web": [{ attribute: "image", origin: "docker_image.a[1]" }] };
  expect(namesIn(changes, graph, causes)["docker_container.web"].image).toEqual({ after: "shop:3" });
  expect(namesIn(changes, graph)["docker_container.web"].image).toEqual({});
});

test("a deleted container has no image afterwards, and an id that nothing names is cut short", () => {
  const graph = [node("docker_image.a"), node("docker_container.web", "docker_image.a")];
  const names = namesIn([image("docker_image.a", 2), web("delete", `"${OTHER}"`, null)], graph);
  expect(names["docker_container.web"].image).toEqual({ before: "sha256:bbbbbbb" });
});

test("a name or an image that is secret on either side is left out", () => {
  const secret = changeOf(
    "docker_container.web",
    "delete-create",
    '{ name = "hush", image = "hush:1" }',
    '{ name = sensitive("hush"), image = sensitive("hush:2") }',
  );
  expect(JSON.stringify(namesIn([secret]))).not.toContain("hush");
});
