import { expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { inspectDraft } from "@/lib/server/drafts/drafts";
import { startDraft } from "@/lib/server/drafts/start";
import { createExternalRun } from "@/lib/server/external-plans/create";
import { revertTo } from "@/lib/server/history/revert";
import { downloadState } from "@/lib/server/history/versions";
import { planAgain } from "@/lib/server/runs/create";
import { moveStateIn, resolveDrift } from "@/lib/server/state-edits/state-runs";
import { fileSet, newWorkspace } from "@/lib/server/testing";
import { createUpload } from "@/lib/server/uploads/uploads";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { recorded } from "./external-plans/testing";
import { problems, withWorker } from "./with-worker";

const team = withWorker();
const { may, plan, applied, settled } = team;
const planner = () => may("workspace.plan");

const main = (release = 1) => `
  variable "password" { sensitive = true }
  resource "terraform_data" "release" { input = ${release} }
  output "password" {
    value     = var.password
    sensitive = true
  }`;
const filed = (password) => ({ "terraform.tfvars": `password = "${password}"` });
const typed = (text) => ({ variables: [{ name: "password", text }] });

/** As the New run form plans: from the variables of the last applied run. */
async function planNext(text, files, request = {}) {
  const { basedOnId } = (await startDraft(await planner(), { destroy: false })).content;
  return plan(text, { basedOnId, ...request }, files);
}

async function appliedPassword() {
  const grant = await may("workspace.download-state");
  return JSON.parse(await downloadState(grant, grant.workspace.serial)).outputs.password.value;
}

test("a file's new value wins over one typed in an earlier run, for good", async () => {
  await applied(plan(main(), typed("typed-password"), filed("first-password")));
  await applied(planNext(main(), filed("second-password")));
  expect(await appliedPassword()).toBe("second-password");
  await applied(planNext(main(), filed("first-password")));
  expect(await appliedPassword()).toBe("first-password");
});

test("a typed value outlasts uploads whose files give no new one, and the run says what it overrides", async () => {
  await applied(plan(main(), typed("typed-password"), filed("first-password")));
  const second = await applied(planNext(main(2), filed("first-password")));
  expect(second.variables).toMatchObject([{ origin: "run 1", overrides: "terraform.tfvars" }]);
  expect(problems(second)).toMatch(/password comes from run 1, not from terraform.tfvars/);
  await applied(planNext(main(3), {}));
  expect(await appliedPassword()).toBe("typed-password");
});

test("a file that has caught up with a typed value can go back to its first one", async () => {
  await applied(plan(main(), typed("typed-password"), filed("first-password")));
  expect((await planNext(main(), filed("typed-password"))).status).toBe("unchanged");
  await applied(planNext(main(), filed("first-password")));
  expect(await appliedPassword()).toBe("first-password");
});

test("the New run form shows the file's new value, and one typed for this run still wins", async () => {
  const { id: basedOnId } = await applied(plan(main(), typed("typed-password")));
  const upload = await createUpload(await planner(), fileSet({ "main.tf": main(), ...filed("second-password") }));
  const inspect = async (variables) =>
    (await inspectDraft(await planner(), { uploadId: upload.id, varFiles: [], basedOnId, variables })).variables;
  expect(await inspect([])).toMatchObject([{ origin: "terraform.tfvars" }]);
  expect(await inspect(typed("newest").variables)).toMatchObject([{ origin: "this run" }]);
});

test("planning again keeps the values of the run, whichever won", async () => {
  const again = async ({ id }) => settled(planAgain(await authorize(team.admin, "run.plan-again", { runId: id })));
  const first = await again(await plan(main(), typed("typed-password"), filed("first-password")));
  expect(first.variables).toMatchObject([{ origin: "run 1" }]);
  await applied(first);
  const rotated = await again(await planNext(main(), filed("second-password")));
  expect(rotated.variables).toMatchObject([{ origin: "terraform.tfvars" }]);
});

test("a secret that a revert pinned stays over the old file, and gives way to a new one", async () => {
  await applied(plan(main(1), {}, filed("first-password")));
  await applied(planNext(main(2), filed("second-password")));
  await applied(revertTo(await planner(), 1));
  await applied(planNext(main(3), filed("first-password")));
  expect(await appliedPassword()).toBe("second-password");
  await applied(planNext(main(3), filed("third-password")));
  expect(await appliedPassword()).toBe("third-password");
});

test("neither a revert's old file nor the return to today's undoes a typed secret", async () => {
  await applied(plan(main(1), {}, filed("first-password")));
  await applied(planNext(main(2), filed("second-password"), typed("typed-password")));
  await applied(revertTo(await planner(), 1));
  expect(await appliedPassword()).toBe("typed-password");
  await applied(planNext(main(3), filed("first-password")));
  await applied(planNext(main(4), filed("second-password")));
  expect(await appliedPassword()).toBe("typed-password");
});

test("a run warns where the workspace overrides a file, and does not tell whether a secret differs", async () => {
  const stored = { differs: "workspace", same: "80", secret: "same-password", alone: "workspace" };
  for (const [name, text] of Object.entries(stored))
    await setVariable(
      await may("workspace.variables"),
      variableSchema.parse({ name, text, sensitive: name === "secret" }),
    );
  const run = await plan(
    'variable "differs" {}\nvariable "same" { type = number }\nvariable "secret" {}\nvariable "alone" {}',
    { varFiles: ["prod.tfvars"] },
    { "prod.tfvars": 'differs = "file"\nsame = 80\nsecret = "same-password"' },
  );
  expect(run.variables.map(({ overrides }) => overrides)).toEqual(["prod.tfvars", undefined, "prod.tfvars", undefined]);
  expect(problems(run)).toMatch(/differs comes from the workspace, not from prod.tfvars/);
  expect(problems(run)).toMatch(/secret comes from the workspace, not from prod.tfvars/);
  expect(problems(run)).not.toMatch(/same comes|alone comes|same-password/);
});

test("a ticked file stays ticked for a new upload, even after a plan that went without it", async () => {
  const files = { "prod.tfvars": 'password = "first-password"' };
  await applied(plan(main(), { varFiles: ["prod.tfvars"] }, files));
  const { id: uploadId } = await createUpload(await planner(), fileSet({ "main.tf": main(), ...files }));
  const ticked = async () => (await startDraft(await planner(), { uploadId, destroy: false })).content.varFiles;
  expect(await ticked()).toEqual(["prod.tfvars"]);
  await plan(main(2));
  expect(await ticked()).toEqual(["prod.tfvars"]);
});

const other = 'resource "terraform_data" "other" {}';

test.each([
  ["a plan that was never applied", () => plan(other)],
  [
    "an imported plan",
    async () =>
      settled(
        createExternalRun(await planner(), { name: "plan.json", content: recorded("openstack.tofu.json") }, new Map(), {
          message: "",
        }),
      ),
  ],
  ["a destroy", () => applied(plan(other)).then(() => applied(plan(other, { options: { mode: "destroy" } })))],
])("a lone state moves in after %s, and does not take that run's files as its own", async (_name, before) => {
  await applied(plan('resource "terraform_data" "a" {}'));
  const state = await downloadState(await may("workspace.download-state"), 1);
  team.workspace = await newWorkspace(team.admin);
  await before();
  await applied(moveStateIn(await planner(), fileSet({ state })));
  await expect(resolveDrift(await planner(), "repair")).rejects.toThrow(/without its configuration/);
});
