import { beforeAll, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { deleteProject } from "@/lib/server/projects/projects";
import { asAdmin, idsOf, newProject, rowOf, valuesOf } from "@/lib/server/projects/testing";
import { planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import {
  changeSet,
  createSet,
  deleteSet,
  deleteSharedVariable,
  listSets,
  setSchema,
  setSharedVariable,
} from "@/lib/server/variable-sets/sets";
import { setProject } from "@/lib/server/workspaces/settings";
import { listShared, setVariable } from "@/lib/server/workspaces/variables";
import { takeTo } from "./testing";

withDatabase();

let admin, planner, grant;
beforeAll(async () => {
  [admin, planner] = [await person("admin"), await person("planner")];
  grant = await asAdmin(admin);
});

const variable = (name, text, sensitive = false) => ({ name, text, sensitive, type: "string" });

async function newSet(form, values = {}) {
  const { id } = await createSet(grant, setSchema.parse(form));
  for (const [name, text] of Object.entries(values)) await setSharedVariable(grant, id, variable(name, text));
  return id;
}

const declaring = (...names) => ({
  "main.tf": `${names.map((name) => `variable "${name}" { default = "default" }\n`).join("")}
    resource "terraform_data" "app" { input = [${names.map((name) => `var.${name}`)}] }`,
});
const plan = (workspace, files, request = {}) => takeTo("planned", admin, queueRun(planner, workspace, files, request));
const sharedIn = async (workspace) => listShared(await authorize(planner, "workspace.read", { workspace }));

test("each source wins over those below it, and the run and the workspace say so", async () => {
  const { id: projectId, prod } = await newProject(admin);
  await newSet({ name: "wide", projectId }, { c: "wide", d: "wide", e: "wide", f: "wide", undeclared: "wide" });
  await newSet({ name: "chosen", workspaceIds: await idsOf(prod) }, { d: "chosen", e: "chosen", f: "chosen" });
  await setVariable(await authorize(admin, "workspace.variables", { workspace: prod }), variable("e", "own"));
  const files = { ...declaring(..."abcdef"), "terraform.tfvars": 'b = "file"\nc = "file"' };
  const run = await plan(prod, files, { variables: [{ name: "f", text: "typed" }] });
  expect(run.variables.map(({ text, origin, overrides }) => [text, origin, overrides])).toEqual([
    ["default", "its default", undefined],
    ["file", "terraform.tfvars", undefined],
    ["wide", "the set wide", "terraform.tfvars"],
    ["chosen", "the set chosen", "the set wide"],
    ["own", "the workspace", "the set chosen and the set wide"],
    ["typed", "this run", "the set chosen and the set wide"],
  ]);
  expect((await sharedIn(prod)).map(({ set, name, losesTo }) => `${set} ${name} ${losesTo ?? "wins"}`)).toEqual([
    ...["chosen d wins", "chosen e the workspace", "chosen f wins"],
    ...[
      "wide c wins",
      "wide d the set chosen",
      "wide e the workspace",
      "wide f the set chosen",
      "wide undeclared wins",
    ],
  ]);
});

test("two sets of one rank cannot give one name, whichever change would bring that about", async () => {
  const { id: projectId, staging, prod } = await newProject(admin);
  await newSet({ name: "first", projectId, workspaceIds: await idsOf(prod) }, { domain: "1" });
  const second = await newSet({ name: "second", workspaceIds: await idsOf(staging) }, { domain: "2" });
  const share = (form) => changeSet(grant, second, setSchema.parse({ name: "second", ...form }));
  await expect(share({ projectId })).rejects.toThrow("The sets first and second would both give domain to the project");
  await expect(share({ workspaceIds: await idsOf(prod) })).rejects.toThrow(`would both give domain to ${prod}.`);
  await expect(newSet({ name: "third", projectId }, { domain: "3" })).rejects.toThrow("The sets first and third would");
  await expect(newSet({ name: "first" })).rejects.toThrow("There is already a set named first.");
  expect((await sharedIn(staging)).map(({ text }) => text)).toEqual(["2", "1"]);
  expect(setSchema.safeParse({ name: "prod.tfvars" }).success).toBe(false);
});

test("a secret is write-only, stays sensitive, and is concealed in plans and in the audit log", async () => {
  const workspace = await newWorkspace(admin);
  const id = await newSet({ name: "secrets", workspaceIds: await idsOf(workspace) }, { declared: "hunter1" });
  await setSharedVariable(grant, id, variable("key", "hunter2", true));
  await setSharedVariable(grant, id, variable("key", "hunter3"));
  const files = { ...declaring("key"), "more.tf": 'variable "declared" { sensitive = true }' };
  const run = await plan(workspace, files);
  expect(valuesOf(run)).toEqual({ key: "hidden from the set secrets", declared: "hidden from the set secrets" });
  const review = await readReview(await authorize(admin, "run.read", { runId: run.id }));
  const shown = [run, review, await sharedIn(workspace), await listSets(grant, 1), await db().auditEntry.findMany()];
  expect(JSON.stringify(shown)).not.toContain("hunter");
});

test("a value that one workspace's files make secret is hidden in all that get it", async () => {
  const { id: projectId, staging, prod } = await newProject(admin);
  await newSet({ name: "siblings", projectId }, { token: "hunter4", region: "north" });
  await plan(prod, { ...declaring("region"), "more.tf": 'variable "token" { sensitive = true }' });
  expect((await sharedIn(staging)).map(({ text }) => text)).toEqual(["north", null]);
  const run = await plan(staging, declaring("token", "region"));
  expect(valuesOf(run)).toEqual({ token: "hidden from the set siblings", region: "north from the set siblings" });
  const review = await readReview(await authorize(admin, "run.read", { runId: run.id }));
  expect(JSON.stringify([run, review])).not.toContain("hunter");
});

test("each change makes plans stale where it reaches, makes its editor an author, and is audited", async () => {
  const [{ id: projectId, form, prod }, bystander] = [await newProject(admin), await newWorkspace(admin)];
  const id = await newSet({ name: "common", projectId }, { a: "1", b: "1" });
  const [spared, workspaceIds] = [await plan(bystander, declaring("a")), await idsOf(prod)];
  const share = (editor, changes) => changeSet(editor, id, setSchema.parse({ name: "common", ...changes }));
  const move = async ({ actor }, name) =>
    setProject(await authorize(actor, "workspace.settings", { workspace: prod }), name);
  let run = await plan(prod, declaring("a", "b"), { variables: [{ name: "a", text: "typed" }] });

  await setSharedVariable(grant, id, variable("a", "1"));
  await share(grant, { name: "renamed", projectId });
  expect((await viewRun(admin, run)).status).toBe("planned");

  for (const [change, action, a] of [
    [(editor) => setSharedVariable(editor, id, variable("a", "2")), "variable-set.set", "2"],
    [(editor) => deleteSharedVariable(editor, id, "b"), "variable-set.unset", "2"],
    [(editor) => move(editor, null), "workspace.project", "default"],
    [(editor) => move(editor, form.name), "workspace.project", "2"],
    [(editor) => deleteProject(editor, projectId), "project.delete", "default"],
    [(editor) => share(editor, { workspaceIds }), "variable-set.change", "2"],
    [(editor) => deleteSet(editor, id), "variable-set.delete", "default"],
  ]) {
    const editor = await person("admin");
    await change(await asAdmin(editor));
    expect(await db().auditEntry.findMany({ where: { actor: editor.email } })).toMatchObject([{ action }]);
    expect((await viewRun(admin, run)).status, action).toBe("stale");
    run = await takeTo("planned", admin, planAgain(await authorize(planner, "run.plan-again", { runId: run.id })));
    expect(run.variables[0].text, action).toBe(a);
    expect((await db().run.findUnique({ where: { id: run.id } })).authorIds, action).toContain(editor.id);
  }
  expect((await viewRun(admin, spared)).status).toBe("planned");
  expect((await rowOf(bystander)).revision).toBe(0);
});
