// e2e/refusals.test.ts holds the rules against an engine. These are about when they are asked.
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { enterFolder, plandock } from "@/lib/cli/testing";

async function plan(text, files = {}) {
  const provider =
    'provider "docker" { host = "unix://no-engine.sock" }\nresource "random_id" "later" { byte_length = 4 }\n';
  // What the disk said of the last test's folder is remembered until the event loop turns.
  await setImmediate();
  enterFolder({ "main.tf": provider + text, ...files });
  return plandock("plan -no-color");
}
const container = (rest) => `resource "docker_container" "web" {\n image = "nginx"\n ${rest}\n}\n`;
const image = (rest = "") =>
  `resource "docker_image" "app" {\n name = "app"\n build { context = "app" }\n ${rest}\n}\n`;

test("a plan needs no host to refuse a value, points at its line, and does not quote it", async () => {
  const { code, stderr } = await plan(container('name = "web"\n working_dir = sensitive(lower("HUNTER2"))'));
  expect(code).toBe(1);
  expect(stderr).toContain("main.tf line 6");
  expect(stderr).toContain("working_dir: It must be an absolute path.");
  expect(stderr).not.toContain("hunter2");
});

test.each([
  "name = random_id.later.hex",
  'name = "web"\n max_retry_count = 3\n restart = random_id.later.hex',
  'name = "web"\n memory_swap = 64\n memory = length(random_id.later.hex)',
  'name = "web"\n mounts {\n type = "bind"\n target = "/a"\n source = random_id.later.hex\n }',
  'name = "web"\n volumes { container_path = random_id.later.hex }',
  'name = "web"\n upload {\n file = "/a"\n content = random_id.later.hex\n }',
  'name = "web"\n cpus = "4096"',
])("what cannot be known yet is not refused: %j", async (rest) =>
  expect(await plan(container(rest))).toMatchObject({ code: 0 }),
);

test.each([
  ['env = [random_id.later.hex, "=a"]', "env:"],
  ['mounts {\n type = "volume"\n target = "a"\n source = random_id.later.hex\n }', "mounts:"],
  ['ports {\n internal = 80\n ip = "localhost"\n }', "ports:"],
  ['networks_advanced {\n name = random_id.later.hex\n ipv4_address = "10.0.0.2/24"\n }', "networks_advanced:"],
])("%j is refused, whatever else is unknown", async (rest, argument) =>
  expect((await plan(container(`name = "web"\n ${rest}`))).stderr).toContain(argument),
);

test.each([
  [{}, 'There is no folder "app"'],
  [{ "app/page": "" }, '"app" has no Dockerfile'],
])("with the files %j a build fails the plan: %s", async (files, message) =>
  expect((await plan(image("triggers = { id = random_id.later.hex }"), files)).stderr).toContain(message),
);

test.each([
  ["local_file", 'filename = "app/Dockerfile"\n content = ""'],
  ["terraform_data", 'provisioner "local-exec" { command = "make app" }'],
])("a context may be missing if a %s comes first", async (type, body) =>
  expect(await plan(`${image(`depends_on = [${type}.a]`)}resource "${type}" "a" {\n ${body}\n}`)).toMatchObject({
    code: 0,
  }),
);
