import { expect, test } from "vitest";
import { madeSensitiveByOverrides, maskSource, restoreSecrets } from "./masking";

const SECRET =
  'variable "key" {\n  default = <<E\nhunter2\nE\n  sensitive = true\n}\nvariable "open" { default = "shown" }\n';

const seen = (path, text, reader) => maskSource(path, Buffer.from(text), reader)["text"];

test("a sensitive default is masked, and the lines after it keep their numbers", () => {
  const masked = seen("main.tf", SECRET, "planner");
  expect(masked).not.toContain("hunter2");
  expect(masked.split("\n")[6]).toBe('variable "open" { default = "shown" }');
});

test("an edit of the masked text gets its secret back", () => {
  const edited = seen("main.tf", SECRET, "planner").replace("shown", "edited");
  expect(String(restoreSecrets("main.tf", Buffer.from(edited), Buffer.from(SECRET)))).toBe(
    SECRET.replace("shown", "edited"),
  );
});

test("an edit cannot bare a secret default", () => {
  const edited = seen("main.tf", SECRET, "planner").replace("sensitive = true", "");
  expect(() => restoreSecrets("main.tf", Buffer.from(edited), Buffer.from(SECRET))).toThrow(
    "The default of key in main.tf is a secret",
  );
});

test("a default is masked when an override file makes its variable sensitive", () => {
  const overridden = madeSensitiveByOverrides(
    new Map([["override.tf", { content: Buffer.from('variable "open" { sensitive = true }') }]]),
  );
  expect(maskSource("main.tf", Buffer.from(SECRET), "viewer", overridden)["text"]).toContain(
    "(sensitive default of open)",
  );
});

test.each([
  // The file, and whether a viewer and a planner can read "hunter2" in it.
  ["main.tf", 'locals { a = "hunter2" }', true, true],
  ["page.tftpl", "hunter2", true, true],
  ["main.tf", `\uFEFF${SECRET.replaceAll("\n", "\r\n")}`, false, false],
  ["main.tf.json", '{"variable": {"key": {"default": "hunter2", "sensitive": true}}}', false, false],
  ["key_override.tf", 'variable "key" { default = "hunter2" }', false, false],
  ["main.tf", `${SECRET}oops {`, false, true],
  ["terraform.tfvars", 'key = "hunter2"', false, false],
  ["terraform.tfvars", 'key = "hunter2', false, true],
  ["terraform.tfstate.backup", "hunter2", false, false],
  [".env", "KEY=hunter2", false, true],
])("%s with %j", (path, text, viewer, planner) => {
  expect(["viewer", "planner"].map((reader) => seen(path, text, reader)?.includes("hunter2") ?? false)).toEqual([
    viewer,
    planner,
  ]);
});
