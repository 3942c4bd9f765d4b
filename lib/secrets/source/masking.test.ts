import { expect, test } from "vitest";
import { restoreSecrets } from "@/lib/server/uploads/restoring";
import { declarations, maskSource, withoutMaskedDefaults } from "./masking";
import { findSecretVariables } from "./variables";

const SECRET =
  'variable "key" {\n  default = <<E\nhunter2\nE\n  sensitive = true\n}\nvariable "open" { default = "shown" }\n';

const filesOf = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, { content: Buffer.from(text) }]));

const seen = (path, text, reader, others = {}) =>
  maskSource(path, Buffer.from(text), reader, findSecretVariables(filesOf({ [path]: text, ...others })))["text"];

const restored = (edited) =>
  String(restoreSecrets(filesOf({ "main.tf": edited }), filesOf({ "main.tf": SECRET })).get("main.tf").content);

test("a sensitive default is masked, and the lines after it keep their numbers", () => {
  const masked = seen("main.tf", SECRET, "planner");
  expect(masked).not.toContain("hunter2");
  expect(masked.split("\n")[6]).toBe('variable "open" { default = "shown" }');
});

test("an edit of the masked text gets its secret back", () => {
  expect(restored(seen("main.tf", SECRET, "planner").replace("shown", "edited"))).toBe(
    SECRET.replace("shown", "edited"),
  );
});

test("an edit cannot bare a secret default", () => {
  const edited = seen("main.tf", SECRET, "planner").replace("sensitive = true", "");
  expect(() => restored(edited)).toThrow("The default of key in main.tf is a secret");
});

const VAULT = 'variable "given" { sensitive = true }';
const call = (source) => `module "vault" {\n source = "${source}"\n given = var.open\n}`;

test.each([
  ["an override file makes its variable sensitive", { "override.tf": 'variable "open" { sensitive = true }' }],
  ["it goes to a local module's sensitive variable", { "call.tf": call("./vault"), "vault/main.tf": VAULT }],
  [
    "it goes to a fetched module's",
    { "call.tf": call("acme/vault/docker"), ".terraform/modules/vault/main.tf": VAULT },
  ],
  ["a file that might pass it on does not parse", { "call.tf": `${call("./vault")} {`, "vault/main.tf": VAULT }],
])("a default is masked when %s", (_, others) =>
  expect(seen("main.tf", SECRET, "viewer", others)).toContain("(sensitive default of open)"),
);

test("the default that an override file gives to a sensitive variable is masked", () =>
  expect(seen("key_override.tf", 'variable "key" { default = "other" }', "planner", { "main.tf": SECRET })).toBe(
    'variable "key" { default = (sensitive default of key) }',
  ));

test.each([
  // The file, and whether a viewer and a planner can read "hunter2" in it.
  ["main.tf", 'locals { a = "hunter2" }', true, true],
  ["page.tftpl", "hunter2", true, true],
  ["main.tf", `\uFEFF${SECRET.replaceAll("\n", "\r\n")}`, false, false],
  ["main.tf.json", '{"variable": {"key": {"default": "hunter2", "sensitive": true}}}', false, false],
  ["main.tf", `${SECRET}oops {`, false, true],
  ["terraform.tfvars", 'key = "hunter2"', false, false],
  ["terraform.tfvars", 'key = "hunter2', false, false],
  ["terraform.tfstate.backup", "hunter2", false, false],
  [".env", "KEY=hunter2", false, true],
])("%s with %j", (path, text, viewer, planner) => {
  expect(["viewer", "planner"].map((reader) => seen(path, text, reader)?.includes("hunter2") ?? false)).toEqual([
    viewer,
    planner,
  ]);
});

test.each([
  ["main.tf", SECRET],
  ["main.tf", 'variable "key" {\n sensitive = true\n default = ([\n"hunter2"\n]) # a list\n}\n'],
  ["main.tf.json", '{ "variable": { "key": { "default": { "a": "hunter2" }, "sensitive": true } } }'],
])("a download of %s parses, and has no secret default", (name, source) => {
  const text = withoutMaskedDefaults(name, seen(name, source, "planner"));
  expect(text).not.toContain("hunter2");
  expect(declarations({ name, text })[0].default).toBeUndefined();
});
