import { expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { addComment, listThreads } from "./comments";
import { readRunFile } from "./files";

withDatabase();

const files = { "main.tf": 'variable "key" {\n  default = "hush"\n  sensitive = true\n}\n', "notes.txt": "hush\n" };

async function firstRun() {
  const admin = await person("admin");
  const workspace = await newWorkspace(admin);
  const run = await queueRun(admin, workspace, files);
  return { admin, workspace, run, grant: await authorize(admin, "run.comment", { runId: run.id }) };
}

test("a comment on a line carries over to the next plan, and is outdated once its file is edited", async () => {
  const { admin, workspace, run, grant } = await firstRun();
  for (const file of Object.keys(files)) await addComment(grant, { text: "Why?", line: { file, line: 1 } });
  const next = await queueRun(admin, workspace, { ...files, "notes.txt": "other\n" }, { basedOnId: run.id });
  const threads = await listThreads(await authorize(admin, "run.read", { runId: next.id }));
  expect(threads.map(({ line }) => line)).toEqual([
    { file: "main.tf", line: 1, isOutdated: false },
    { file: "notes.txt", line: 1, isOutdated: true },
  ]);
});

test("a comment on a file that the run does not have is refused", async () => {
  const { grant } = await firstRun();
  await expect(addComment(grant, { text: "Why?", line: { file: "other.tf", line: 1 } })).rejects.toThrow(
    "This run has no file other.tf.",
  );
});

test("a viewer gets a run's files masked, or not at all", async () => {
  const { run } = await firstRun();
  const grant = await authorize(await person("viewer"), "run.read", { runId: run.id });
  const [main, notes] = [await readRunFile(grant, "main.tf"), await readRunFile(grant, "notes.txt")];
  expect(main.after.blocks).toEqual([{ name: "var.key", from: 1, to: 4 }]);
  expect(notes.after.withheld).toContain("only planners see it");
  expect(JSON.stringify([main, notes])).not.toContain("hush");
});
