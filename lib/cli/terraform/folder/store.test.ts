import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { enterFolder, plandock, stateFile } from "@/lib/cli/testing";
import { lockFile } from "./lock";

const journal = ".plandock/terraform.tfstate.journal";
const names = () => stateFile().resources.map(({ name }) => name);

/** Starts an apply of three resources in a row, and gives it back once it is held in the second one's provisioner. */
async function heldApply() {
  enterFolder({
    "main.tf": `resource "terraform_data" "first" {}
resource "terraform_data" "held" {
  input = terraform_data.first.id
  provisioner "local-exec" { command = "touch started; until [ -f released ]; do sleep 0.02; done" }
}
resource "terraform_data" "last" { input = terraform_data.held.id }`,
  });
  const running = plandock("apply -auto-approve");
  await vi.waitUntil(
    () => existsSync("started") && existsSync(journal) && readFileSync(journal, "utf8").includes("held"),
    60_000,
  );
  return () => (writeFileSync("released", ""), running);
}

/** Leaves the folder as it would be had the process died in that provisioner. */
async function deadApply() {
  const finish = await heldApply();
  cpSync(journal, "copy");
  await finish();
  cpSync("copy", journal);
}

test("an interrupt lets the call in flight finish, starts no other, and saves the state", async () => {
  const finish = await heldApply();
  process.emit("SIGINT");
  expect((await finish()).code).toBe(1);
  expect([names(), existsSync(journal)]).toEqual([["first", "held"], false]);
});

test("the next command puts a dead apply's work on record, past a torn last line", async () => {
  await deadApply();
  rmSync("terraform.tfstate");
  appendFileSync(journal, '[{"put":{"addr');
  const { stdout } = await plandock("plan");
  expect(stdout).toMatch(/Interrupted apply recovered.*terraform_data.held is tainted/s);
  expect([names(), existsSync(journal)]).toEqual([["first", "held"], false]);
});

test("a dead apply's work is put on record with -lock=false too", async () => {
  await deadApply();
  rmSync("terraform.tfstate");
  expect((await plandock("plan -lock=false")).stdout).toContain("Interrupted apply recovered");
  expect(names()).toEqual(["first", "held"]);
});

test("a journal is not replayed over a state that has moved on", async () => {
  await deadApply();
  expect((await plandock("plan")).stdout).toMatch(/Journal not replayed.*No changes/s);
  expect(existsSync(`${journal}.old`)).toBe(true);
});

test("a command that only reads settles a dead apply too, and leaves a running one alone", async () => {
  await deadApply();
  rmSync("terraform.tfstate");
  const release = lockFile(".plandock/terraform.tfstate.lock", 0);
  expect(await plandock("state pull")).toMatchObject({ code: 0, stdout: "" });
  release();
  expect((await plandock("state list")).stdout).toBe("terraform_data.first\nterraform_data.held\n");
});

test("a locked state is refused until its lock is released", async () => {
  enterFolder({ "main.tf": "", ".plandock/.gitignore": "*" });
  const release = lockFile(".plandock/terraform.tfstate.lock", 0);
  expect((await plandock("plan -lock-timeout=10ms")).stderr).toContain("Error acquiring the state lock");
  expect((await plandock("plan -lock=false")).code).toBe(0);
  release();
  expect((await plandock("plan")).code).toBe(0);
});
