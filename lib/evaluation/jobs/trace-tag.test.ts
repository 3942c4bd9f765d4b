import { expect, test } from "vitest";
import { evaluationOf } from "@/lib/evaluation/testing";
import { traceTag } from "./trace-tag";

const trace = (files, job = {}) =>
  traceTag(
    evaluationOf(files, job),
    { lineage: "", serial: 0, records: [] },
    { name: "nginx:1.27-alpine", tag: "1.28-alpine" },
  );

const image = (name, label = "web") => `resource "docker_image" "${label}" { name = ${name} }\n`;
const byVariable = `variable "tag" { default = "1.27" }\n${image('"nginx:${var.tag}-alpine"')}`;

// Each @ is a place that must change, and each 1.27 one that must not.
test.each([
  ["a literal", { "main.tf": `# 1.27\n${image('"nginx:@-alpine"')}${image('"redis:1.27-alpine"', "other")}` }],
  ["two literals", { "main.tf": image('"nginx:@-alpine"') + image('"docker.io/library/nginx:@-alpine"', "too") }],
  ["a default", { "main.tf": byVariable.replace("1.27", "@") }],
  [
    "a variable file, and not the default under it",
    { "main.tf": byVariable, "terraform.tfvars": '\ufeff# é\r\ntag = "@"\r\n' },
  ],
  [
    "a map and a function",
    { "main.tf": `locals {\n v = { web = "@", db = "1.27" }\n}\n${image('format("nginx:%s-alpine", local.v.web)')}` },
  ],
  [
    "a file that is read",
    { "main.tf": image('yamldecode(file("v.yml")).web'), "v.yml": "web: nginx:@-alpine\nold: nginx:1.27-alpine\n" },
  ],
  ["a module's argument", { "main.tf": 'module "a" {\n source = "./a"\n tag = "@"\n}\n', "a/main.tf": byVariable }],
  [
    "a key of for_each",
    { "main.tf": 'resource "docker_image" "a" {\n for_each = toset(["nginx:@-alpine"])\n name = each.key\n}\n' },
  ],
  [
    "a data source",
    {
      "main.tf": `data "docker_registry_image" "a" { name = "nginx:@-alpine" }\n${image("data.docker_registry_image.a.name")}`,
    },
  ],
  [
    "a service",
    {
      "main.tf":
        'resource "docker_service" "a" {\n name = "a"\n task_spec {\n container_spec {\n image = "nginx:@-alpine"\n}\n}\n}\n',
    },
  ],
  [
    "JSON",
    {
      "main.tf.json":
        '{"resource":{"docker_service":{"a":{"task_spec":{"container_spec":{"image":"nginx:@-alpine"}}}}}}',
    },
  ],
])("a tag is traced to %s", async (_what, files) => {
  const withVersion = (version, all) =>
    Object.fromEntries(all.map(([path, text]) => [path, text.replaceAll("@", version)]));
  const edits = await trace(withVersion("1.27", Object.entries(files)));
  expect(
    Object.fromEntries(edits.files.map(({ path, content }) => [path, String(Buffer.from(content, "base64"))])),
  ).toEqual(
    withVersion(
      "1.28",
      Object.entries(files).filter(([, text]) => text.includes("@")),
    ),
  );
});

test("of a run's variable, the workspace's and the default, only the one that wins changes", async () => {
  const workspaceVariables = [{ name: "tag", type: "string", text: "1.27", sensitive: false }];
  expect(await trace({ "main.tf": byVariable }, { workspaceVariables })).toEqual({
    files: [],
    runVariables: [],
    workspaceVariables: [{ ...workspaceVariables[0], text: "1.28" }],
  });
  expect(
    await trace({ "main.tf": byVariable }, { workspaceVariables, variables: [{ name: "tag", text: "1.27" }] }),
  ).toEqual({
    files: [],
    runVariables: [{ name: "tag", text: "1.28" }],
    workspaceVariables: [],
  });
});

test.each([
  ["is put together from parts", image('"nginx:1.${27}-alpine"')],
  ["is secret", byVariable.replace('default = "1.27"', '\n default = "1.27"\n sensitive = true\n')],
])("a version that %s is not traced", async (_what, text) =>
  expect((await trace({ "main.tf": text })).files).toEqual([]),
);

test("files that have the new tag already, or its version in too many places, say so", async () => {
  expect((await trace({ "main.tf": image('"nginx:1.28-alpine"') })).whyNone).toBe("is-set");
  expect((await trace({ "main.tf": "# 1.27\n".repeat(501) })).whyNone).toBe("too-many-places");
});

test("a linked file is edited where it really is", async () => {
  const files = new Map([
    ["main.tf", { content: Buffer.alloc(0), mode: 0o777, link: "shared/web.tf" }],
    ["shared/web.tf", { content: Buffer.from(image('"nginx:1.27-alpine"')), mode: 0o644 }],
  ]);
  expect((await trace({}, { files })).files).toMatchObject([{ path: "shared/web.tf", lines: [1] }]);
});
