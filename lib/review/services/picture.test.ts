import { expect, test } from "vitest";
import { blockAddress } from "@/lib/config/addresses/address";
import { analyseExternalPlan } from "@/lib/review/external-plans/analyse";
import { maskPlan } from "@/lib/review/external-plans/mask";
import { entryOf, KEY, planOf } from "@/lib/review/external-plans/testing";
import { maskReview, withoutValues } from "@/lib/review/masking";
import { reviewPlan } from "@/lib/review/review";
import { changeOf, redact } from "@/lib/review/testing";
import { scrubber } from "@/lib/secrets/scrubber";
import { markSensitive } from "@/lib/values/flags";
import { pictureOf } from "./picture";

const kept = (address, value, rest) => changeOf(address, "no-op", value, value, rest);
const network = (name, rest, label = name) =>
  kept(`docker_network.${label}`, `{ id = "${label}-id", name = "${name}" }`, rest);
const on = (...names) => `networks_advanced = [${names.map((name) => `{ name = ${name} }`)}]`;
const container = (name, body, rest) =>
  kept(`docker_container.${name}`, `{ id = "${name}-id", name = "${name}", ${body} }`, rest);
const replaced = (name, before, after) =>
  changeOf(`docker_container.${name}`, "delete-create", `{ name = "web", ${before} }`, `{ name = "web", ${after} }`);

/** `needs` are by block. */
function reviewOf(changes, needs = {}) {
  const blocks = new Set(changes.map(({ address }) => blockAddress(address)));
  const graph = Array.from(blocks, (id) => ({ id, kind: "resource", needs: needs[id] ?? [] }));
  return reviewPlan({ changes, drift: [], outputs: [], priorState: { records: new Map() } }, graph, redact);
}
const draw = (review) => pictureOf(review, ({ provider }) => provider || null);
const outline = (review) =>
  draw(review).hosts.flatMap(({ host, segments }) =>
    segments.map(
      ({ networks, services }) =>
        `${host ? `${host} ` : ""}${networks.map(({ name }) => name).join("+")}: ${services.map(({ name }) => name)}`,
    ),
  );
const first = (changes, needs) => draw(reviewOf(changes, needs)).hosts[0].segments[0].services[0];
const shifts = (parts) => parts.map(({ name, shift }) => `${name}${shift ? ` ${shift}` : ""}`);

test("a container is drawn once, between the networks that it joins by name or by id, from the published port inward", () => {
  const changes = [
    ...["edge", "back", "spare"].map((name) => network(name)),
    container("db", on('"back-id"')),
    container("alone", 'network_mode = "default"'),
    container("web", on('"edge-id"', '"back"')),
    container("proxy", `${on('"edge"')}, ports = [{ internal = 80, external = 443 }]`),
    container("tunnel", 'network_mode = "container:web-id"'),
    container("agent", 'network_mode = "host"'),
  ];
  expect(outline(reviewOf(changes))).toEqual([
    "edge: proxy",
    "back+edge: web,tunnel",
    "back: db",
    "bridge: alone",
    "host: agent",
    "spare: ",
  ]);
  expect(draw(reviewOf(changes)).hosts[0].segments[1].services[1].inside).toBe("web");
});

test("a change marks the networks, ports and mounts that come and go", () => {
  const web = first([
    replaced(
      "web",
      `${on('"edge"', '"old"')}, volumes = [{ host_path = "/srv", container_path = "/a" }],
       ports = [{ internal = 80, external = 8080, ip = "127.0.0.1" }, { internal = 53, external = 32768, protocol = "udp" }]`,
      `${on('"edge"', '"new"')}, mounts = [{ source = "logs", target = "/b" }, { type = "tmpfs", target = "/tmp" }],
       ports = [{ internal = 80, external = 8080, ip = "0.0.0.0" }, { internal = 53, external = later, protocol = "udp" }]`,
    ),
  ]);
  expect(shifts(web.networks)).toEqual(["edge", "new added", "old removed"]);
  expect(shifts(web.mounts)).toEqual(["logs added", "/srv removed"]);
  expect(shifts(web.ports)).toEqual([":8080 to 80 added", "any port to 53/udp", "127.0.0.1:8080 to 80 removed"]);
});

test("a destroy drops the ports, and erases the volumes that hold data of their own", () => {
  const destroyed = (address, value) => changeOf(address, "delete", value, "null");
  const db = first([
    destroyed("docker_volume.data", '{ name = "data" }'),
    destroyed("docker_volume.nfs", '{ name = "nfs", driver = "local", driver_opts = { device = ":/share" } }'),
    destroyed(
      "docker_container.db",
      `{ name = "db", ports = [{ internal = 5432, external = 5432 }],
         volumes = [{ volume_name = "data" }, { volume_name = "nfs" }, { container_path = "/scratch" }] }`,
    ),
  ]);
  expect(shifts(db.ports)).toEqual([":5432 to 5432 removed"]);
  expect(shifts(db.networks)).toEqual(["bridge"]);
  expect(db.mounts.filter(({ isErased }) => isErased).map(({ name }) => name)).toEqual(["data", "/scratch"]);
});

test("an id that is not known yet means the new network that the block needs, unless that would be a guess", () => {
  const made = (address, value) => changeOf(address, "create", "null", value);
  const networks = ["a", "b"].map((key) => made(`docker_network.net["${key}"]`, `{ id = later, name = "net-${key}" }`));
  const user = (label, name) => made(`docker_container.${label}`, `{ name = "${name}", ${on("later")} }`);
  const needs = { "docker_container.web": ["docker_network.net"], "docker_container.any": ["docker_network.net"] };
  expect(outline(reviewOf([...networks, user('web["b"]', "web"), user("any", "any")], needs))).toEqual([
    "net-b: web",
    "(known after apply): any",
    "net-a: ",
  ]);
});

test("a container on a network that is replaced neither leaves nor joins it", () => {
  const back = changeOf(
    "docker_network.back",
    "delete-create",
    '{ id = "1", name = "b" }',
    '{ id = later, name = "b" }',
  );
  const web = first([back, replaced("web", on('"1"'), on("later"))], {
    "docker_container.web": ["docker_network.back"],
  });
  expect(web.networks).toEqual([{ name: "b", key: "docker_network.back", kind: "replace" }]);
});

test("a Swarm service has its replicas, ports, networks and mounts", () => {
  const service = (replicas) => `{
    name = "api", mode = [{ global = false, replicated = [{ replicas = ${replicas} }] }]
    endpoint_spec = [{ ports = [{ target_port = 80, published_port = 8080 }] }]
    task_spec = [{
      networks_advanced = [{ id = later, name = "edge" }]
      container_spec = [{ image = "api:${replicas}", mounts = [{ source = "cache", target = "/c" }] }]
    }]
  }`;
  expect(first([network("edge"), changeOf("docker_service.api", "update", service(2), service(3))])).toMatchObject({
    image: { before: "api:2", after: "api:3" },
    replicas: { before: "2", after: "3" },
    ports: [{ name: ":8080 to 80" }],
    networks: [{ key: "docker_network.edge" }],
    mounts: [{ name: "cache", type: "volume" }],
  });
});

test("each host has its own network of one name", () => {
  const changes = ["us", "eu"].flatMap((provider) => [
    network("back", { provider }, provider),
    container(`web-${provider}`, on('"back"'), { provider }),
  ]);
  expect(outline(reviewOf(changes))).toEqual(["eu back: web-eu", "us back: web-us"]);
});

test("a plan made elsewhere is drawn from its JSON", async () => {
  const after = { name: "web", ports: [{ internal: 80, external: 8080 }], networks_advanced: [{ name: "edge" }] };
  const entry = entryOf("docker_container.web", ["create"], {
    before: null,
    after,
    after_unknown: { id: true, network_mode: true },
  });
  const plan = planOf({ resource_changes: [{ ...entry, provider_name: "registry.terraform.io/kreuzwerker/docker" }] });
  const { review } = await analyseExternalPlan(maskPlan(plan, KEY), { redact, root: "" });
  expect(draw(review).hosts[0].segments).toMatchObject([
    { networks: [{ name: "edge" }], services: [{ name: "web", ports: [{ name: ":8080 to 80", shift: "added" }] }] },
  ]);
});

test("a secret is not stored, and neither is what is masked or purged later", () => {
  const db = container("db", 'volumes = [{ volume_name = "hunter2" }, { host_path = "/late-secret" }]');
  const hidden = markSensitive(db.after, [["volumes", 0, "volume_name"]]);
  const review = reviewOf([{ ...db, before: hidden, after: hidden }]);
  expect(JSON.stringify(review)).not.toContain("hunter2");
  expect(JSON.stringify(review)).toContain("late-secret");
  expect(JSON.stringify(maskReview(review, scrubber(["late-secret"])))).not.toContain("late-secret");
  expect(JSON.stringify(withoutValues(review))).not.toContain("late-secret");
});

test("a review that stored none of this is drawn by its addresses", () => {
  const old = withoutValues(reviewOf([container("web", on('"edge"')), kept("data.docker_network.found", "{}")]));
  expect(draw(old).isPartial).toBe(true);
  expect(outline(old)).toEqual([": docker_container.web"]);
});
