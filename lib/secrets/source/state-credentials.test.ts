import { expect, test } from "vitest";
import { restoreSecrets } from "@/lib/server/uploads/restoring";
import { maskSource, withoutMaskedDefaults } from "./masking";
import { findSecretVariables } from "./variables";

const filesOf = (path, text) => new Map([[path, { content: Buffer.from(text), mode: 0o644 }]]);
const seen = (path, text) =>
  maskSource(path, Buffer.from(text), "planner", findSecretVariables(filesOf(path, text)))["text"];
const block = (config) => `data "terraform_remote_state" "net" {\n  backend = "s3"\n  config = ${config}\n}\n`;

test.each([
  ["main.tf", block('{ bucket = "states", secret_key = "hunter2" }')],
  ["main.tf", block('{ container_name = "states", customer_provided_key = "hunter2" }')],
  ["main.tf", block('merge({ bucket = "states", token = "hunter2" }, { "token" = lower("hunter2") })')],
  ["main.tf", `check "up" {\n${block('{ bucket = "states", conn_str = "postgres://a:hunter2@${var.db}" }')}}`],
  [
    "main.tf.json",
    JSON.stringify({
      data: { terraform_remote_state: { net: { config: { bucket: "states", password: "hunter2" } } } },
    }),
  ],
])("a backend's credential is masked in %s, comes back after an edit, and is null in a download: %s", (path, text) => {
  const masked = seen(path, text);
  expect(masked).not.toContain("hunter2");
  const edited = restoreSecrets(filesOf(path, masked.replace("states", "other")), filesOf(path, text));
  expect(String(edited.get(path).content)).toBe(text.replace("states", "other"));
  expect(withoutMaskedDefaults(path, masked)).toMatch(/[=:] ?null/);
});

test("a credential that comes from a variable is shown as written", () => {
  const text = block("{ secret_key = var.key }");
  expect(seen("main.tf", text)).toBe(text);
});
