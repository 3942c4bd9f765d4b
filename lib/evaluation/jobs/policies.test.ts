import { expect, test } from "vitest";
import { dataLoss } from "@/lib/review/findings/detectors/data-loss";
import { created, findingsOf, kept, replaced } from "@/lib/review/findings/testing";
import { builtInSource } from "@/lib/review/policies/built-in";
import { askOfPlan, packChanges, withBreaches } from "./policies";

const rules = (...names) => ({
  workspace: "app",
  sources: names.map((name) => ({ name, text: builtInSource(name, "block", []), isBuiltIn: true })),
});
const verdicts = (findings) =>
  findings.flatMap(({ rule, severity, address }) => (rule ? `${severity} ${address}` : []));
const container = (body, name = "web") => created(`docker_container.${name}`, `{ name = "${name}", ${body} }`);
const SOCKET = 'volumes = [{ host_path = "/var/run/docker.sock" }]';

test.each([
  ['image = later, env = [sensitive("A=b")], privileged = false', []],
  ['image = later, env = [sensitive("A=b")], volumes = [{ volume_name = later }]', ["warning"]],
  ['image = later, privileged = sensitive("hash")', ["error"]],
  ['image = later, privileged = sensitive("hash"), volumes = [{ volume_name = later }]', ["error"]],
  ['image = later, volumes = [{ host_path = sensitive("hash") }, { volume_name = later }]', ["error"]],
  ['image = sensitive("hash")', ["error"]],
])("in a plan made elsewhere, a secret that a rule reads blocks: %s", (body, severities) => {
  const changes = [created("docker_image.app", '{ name = "app:1", image_id = later }'), container(body)];
  const found = withBreaches(rules("unprivileged", "pinned_images"), { changes, findings: [], isExternal: true });
  expect(found.map(({ severity }) => severity)).toEqual(severities);
});

test.each([
  ["healthcheck", 'must_run = true, healthcheck = [{ test = ["CMD", sensitive("hash")] }]', []],
  ["memory_limit", 'memory = sensitive("hash")', ["error"]],
  ["private_ports", 'publish_all_ports = sensitive("hash"), network_mode = "bridge", ports = []', ["error"]],
  [
    "private_ports",
    'publish_all_ports = false, network_mode = "bridge", ports = [{ ip = sensitive("hash") }]',
    ["error"],
  ],
])("and so it does for %s: %s", (rule, body, severities) => {
  const found = withBreaches(rules(rule), { changes: [container(body)], findings: [], isExternal: true });
  expect(found.map(({ severity }) => severity)).toEqual(severities);
});

test("keep_data blocks what may erase data if the host could not be asked", async () => {
  const changes = [
    replaced("docker_container.first", "{}"),
    replaced("docker_container.second", "{}"),
    replaced("docker_container.keeps", "{ remove_volumes = false }"),
  ];
  const findings = await findingsOf(dataLoss, changes, { host: null });
  expect(verdicts(withBreaches(rules("keep_data"), { changes, findings, isExternal: true }))).toEqual([
    "error docker_container.first",
    "error docker_container.second",
  ]);
});

test("unprivileged follows borrowed volumes, also when a stored plan is asked again", () => {
  const borrowing = (name, lender) => container(`volumes = [{ from_container = "${lender}" }]`, name);
  const changes = [
    kept("docker_container.proxy", `{ name = "proxy", ${SOCKET} }`),
    kept("docker_container.data", '{ name = "data", id = "abc" }'),
    ...[borrowing("direct", "proxy:ro"), borrowing("chained", "direct"), borrowing("unmanaged", "traefik")],
    ...[borrowing("named", "data"), borrowing("by_id", "abc"), borrowing("circle", "circle")],
  ];
  const blocked = ["chained", "direct", "unmanaged"].map((name) => `error docker_container.${name}`);
  expect(verdicts(withBreaches(rules("unprivileged"), { changes, findings: [] })).sort()).toEqual(blocked);
  const stored = { changes: { packed: packChanges(changes) }, findings: [] };
  expect(verdicts(askOfPlan(rules("unprivileged"), stored)).sort()).toEqual(blocked);
});
