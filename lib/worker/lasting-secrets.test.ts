import { beforeAll, expect, test } from "vitest";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { evaluateLine } from "@/lib/evaluation/jobs/console";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { seenBy, unencryptedData } from "@/lib/server/erasing/testing";
import { readState } from "@/lib/server/history/store";
import { inputsOf } from "@/lib/server/runs/inputs";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { listVariables, setVariable } from "@/lib/server/workspaces/variables";
import { loadJob } from "./jobs";
import { takeTo } from "./testing";
import { remakeOldRuns } from "./upgrade";

withDatabase();

let admin;
beforeAll(async () => {
  admin = await person("admin");
});

const SENSITIVE = 'variable "key" { sensitive = true }\n';
const PLAIN = 'variable "key" {}\n';
const PASSED_ON = `${PLAIN}module "vault" {\n source = "./vault"\n given = var.key\n}\n`;
const keeps = (input) => `resource "terraform_data" "kept" { input = ${input} }\n`;

function queue(workspace, main, key, request = {}) {
  const files = { "main.tf": main, "vault/main.tf": 'variable "given" { sensitive = true }' };
  const values = key ? { "terraform.tfvars": `key = ${JSON.stringify(key)}` } : {};
  return queueRun(admin, workspace, { ...files, ...values }, { root: ".", ...request });
}

test("a variable stays concealed when the module that made it so has gone, until it is given anew", async () => {
  const workspace = await newWorkspace(admin);
  let run = await takeTo("applied", admin, queue(workspace, PASSED_ON + keeps(1), "outlives-its-module"));
  for (const [main, status] of [
    ["not valid", "failed"],
    [PLAIN + keeps("var.key"), "applied"],
  ]) {
    run = await takeTo(status, admin, queue(workspace, main, "outlives-its-module", { basedOnId: run.id }));
    expect((await seenBy(admin, run)) + (await unencryptedData())).not.toContain("outlives-its-module");
  }

  const request = { basedOnId: run.id, variables: [{ name: "key", text: "no-secret" }] };
  const given = await takeTo("planned", admin, queue(workspace, PLAIN + keeps("var.key"), undefined, request));
  expect(await seenBy(admin, given)).toContain("no-secret");
});

test("of a variable that is passed on in part, the rest shows in the next run too", async () => {
  const workspace = await newWorkspace(admin);
  const main = (number) => PASSED_ON.replace("var.key", "var.key.password") + keeps(`"\${var.key.user}-${number}"`);
  const key = { user: "ana", password: "only-this-part" };
  const first = await takeTo("applied", admin, queue(workspace, main(1), key));
  const second = await takeTo("planned", admin, queue(workspace, main(2), key, { basedOnId: first.id }));
  expect(await seenBy(admin, second)).toContain("ana-2");
});

test.each([
  ["declares sensitive", SENSITIVE],
  ["passes to a sensitive variable", PASSED_ON],
])("the workspace's list of variables hides one that the configuration %s", async (_, main) => {
  const workspace = await newWorkspace(admin);
  const grant = await authorize(admin, "workspace.variables", { workspace });
  for (const name of ["key", "stage"]) await setVariable(grant, { name, type: "string", text: "a", sensitive: false });
  await takeTo("planned", admin, queue(workspace, `${main}variable "stage" {}\n${keeps(1)}`));
  await takeTo("failed", admin, queue(workspace, "not valid"));
  expect(await listVariables(grant)).toMatchObject([
    { name: "key", text: null, sensitive: false },
    { name: "stage", text: "a" },
  ]);
});

test("the console's type() does not name a key that was made from a secret", async () => {
  const main = SENSITIVE + keeps("{ inner = { (nonsensitive(var.key)) = 1 } }");
  const queued = await queue(await newWorkspace(admin), main, "secret_as_key");
  await takeTo("applied", admin, queued);
  const { job, workspace } = await loadJob(inputsOf(queued));
  const answer = async (line) =>
    (await evaluateLine(new Evaluation(job, {}), await readState(workspace, 1), line)).text;
  expect(await answer("type(terraform_data.kept.output)")).toBe("object({\n    inner: dynamic,\n})");
  expect(await answer("type(var.key)")).toBe("string");
});

test("what is imported by a concealed id shows in no other encoding", async () => {
  const bytes = Buffer.from("imported-bytes");
  const main = `${SENSITIVE}import {\n to = random_id.token\n id = nonsensitive(var.key)\n}
    resource "random_id" "token" { byte_length = ${bytes.length} }`;
  const run = await takeTo("applied", admin, queue(await newWorkspace(admin), main, bytes.toString("base64url")));
  expect((await seenBy(admin, run)) + (await unencryptedData())).not.toContain(bytes.toString("hex"));
});

test("a run of release 0.1.0 that cannot be read does not keep the later ones from being redacted again", async () => {
  const workspace = await newWorkspace(admin);
  const [broken, later] = [
    await takeTo("planned", admin, queue(workspace, keeps(1))),
    await takeTo("planned", admin, queue(workspace, keeps(2))),
  ];
  await db().run.update({ where: { id: broken.id }, data: { hasOldCopies: true, sealedVariables: Buffer.from("?") } });
  await db().run.update({ where: { id: later.id }, data: { hasOldCopies: true } });
  await remakeOldRuns(new AbortController().signal);
  expect(await db().run.findMany({ where: { hasOldCopies: true }, select: { id: true } })).toEqual([{ id: broken.id }]);
});

test("a terraform_data's output hides only the parts that its input does", async () => {
  const workspace = await newWorkspace(admin);
  const main = SENSITIVE + keeps('{ password = var.key, users = ["ana"] }');
  await takeTo("applied", admin, queue(workspace, main, "one-part"));
  const each = `resource "terraform_data" "user" {
    for_each = toset(terraform_data.kept.output.users)
    input    = "user-\${each.key}"
  }`;
  const seen = await seenBy(admin, await takeTo("applied", admin, queue(workspace, main + each, "one-part")));
  expect(seen).toContain("user-ana");
  expect(seen).not.toContain("one-part");
});
