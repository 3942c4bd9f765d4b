import { expect, test } from "vitest";
import { brief, filesOf, thrownBy } from "@/lib/config/testing";
import { showValue } from "@/lib/values/describe";
import { sensitive } from "@/lib/values/flags";
import { string } from "@/lib/values/value";
import { autoVariableFiles } from "./file-kinds";
import { loadConfiguration } from "./load";
import { readVariableFile, resolveVariables } from "./variables";

const resolve = (settings, ...inputs) =>
  resolveVariables(
    loadConfiguration(filesOf(`variable "v" {\n${settings}\n}`)),
    inputs.map((input) => ({ name: "v", origin: "flag", source: "-var", ...input })),
  );

test.each([
  ["", "[1]", '"[1]"'],
  ["type = number", "08", "8"],
  ["type = any", "1 + 1", "2"],
  ["type = object({ a = optional(number, 1) })", "{}", '{\n  "a" = 1\n}'],
  ["type = any\nnullable = false\ndefault = 1", "null", "1"],
  ["sensitive = true", "x", "(sensitive value)"],
])("with %j the text %s gives %s", (settings, text, expected) =>
  expect(showValue(resolve(settings, { text: "overridden" }, { text }).values.get("v"))).toBe(expected),
);

test("a value that arrives sensitive stays so", () => {
  expect(resolve("type = number", { value: sensitive(string("1")) }).values.get("v").sensitive).toBe(true);
});

test.each(['{ hunter2 = "x" }', "{ hunter2"])("the error about the secret %s shows none of it", (text) => {
  const diagnostics = thrownBy(() => resolve("type = map(number)\nsensitive = true", { text }));
  expect(diagnostics.map(brief)).toEqual(["main.tf:1 Invalid value for input variable"]);
  expect(JSON.stringify(diagnostics)).not.toContain("hunter2");
});

test("an undeclared variable is an error as a flag, a warning in a file, and nothing in the environment", () => {
  const stray = (origin) => resolve("default = 1", { name: "w", origin, text: "" });
  expect(() => stray("flag")).toThrow("Value for undeclared variable");
  expect(stray("file").warnings).toHaveLength(1);
  expect(stray("environment").warnings).toEqual([]);
});

test("files load in Terraform's order, and hold only values", () => {
  const names = ["terraform.tfvars", "terraform.tfvars.json", "10.auto.tfvars.json", "9.auto.tfvars"];
  const files = filesOf({
    ...Object.fromEntries(names.map((name) => [name, ""])),
    "x.tfvars": 'variable "a" {}\nb = var.a',
  });
  expect(autoVariableFiles(files)).toEqual(names);
  expect(thrownBy(() => readVariableFile(files, "x.tfvars")).map(brief)).toEqual([
    "x.tfvars:1 Variable declaration in .tfvars file",
    "x.tfvars:2 Variables not allowed",
  ]);
});
