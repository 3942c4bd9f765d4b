import { expect, test } from "vitest";
import { enterFolder, plandock } from "@/lib/cli/testing";

// What Terraform does with a good state is in e2e/cases/scenarios/planner-remote-state.scenario.
test.each([
  ['backend = "s3"\nconfig = { bucket = "b", key = "k" }', "The CLI reads only the local backend, not s3."],
  ['backend = "local"\nconfig = { pth = "x" }', 'and no "pth"'],
  ['backend = "local"\nconfig = { path = [] }', "path must be a string"],
  ['backend = "local"\nconfig = { path = "" }', "Invalid local state file path"],
  ['backend = "local"\nconfig = { path = "states" }', "states is a folder"],
  ['backend = "local"\nconfig = { path = "states/empty" }', "There is no state in states/empty"],
  ['backend = "local"\nconfig = { path = "states/cut" }', "Unsupported state file format"],
])("%s is refused", async (body, message) => {
  const main = `data "terraform_remote_state" "net" {\n${body}\n}`;
  enterFolder({ "main.tf": main, "states/empty": "", "states/cut": "{" });
  const { code, stderr } = await plandock("plan -no-color");
  expect(code).toBe(1);
  expect(stderr.replace(/\s+/g, " ")).toContain(message);
});
