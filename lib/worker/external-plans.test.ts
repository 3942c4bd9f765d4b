import { beforeEach, describe, expect, test } from "vitest";
import { configuration, recorded } from "@/e2e/external-plans/testing";
import { reviewExternalPlan } from "@/lib/evaluation/jobs/external-plan";
import { exportedLines } from "@/lib/review/diff/export";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { startDraft } from "@/lib/server/drafts/start";
import { createExternalRun } from "@/lib/server/external-plans/create";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { dismissObjection, requestChanges } from "@/lib/server/gate/approvals";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { exportPlan } from "@/lib/server/runs/export";
import { finishPlan } from "@/lib/server/runs/results";
import { readFull, readRedacted } from "@/lib/server/storage/blobs";
import { apply, approve, claimRun, fileSet, newWorkspace, person, viewRun, withDatabase } from "@/lib/server/testing";
import { readFiles } from "@/lib/server/uploads/manifest";
import { readForm } from "@/lib/server/uploads/multipart";
import { MAX_PLAN_BYTES } from "@/lib/server/uploads/rules";
import { createUpload } from "@/lib/server/uploads/uploads";
import { setApprovalRule } from "@/lib/server/workspaces/settings";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { lockWorkspace } from "@/lib/server/workspaces/workspaces";
import { preparePlan, readExternalPlan } from "./planning";

withDatabase();
let admin, planner, workspace;
beforeEach(async () => {
  [admin, planner] = [await person("admin"), await person("planner")];
  workspace = await newWorkspace(admin);
});

const may = (permission, run?, actor = admin) => authorize(actor, permission, run ? { runId: run.id } : { workspace });

const send = async (content, files = {}) =>
  createExternalRun(
    await may("workspace.plan", undefined, planner),
    { name: "plan.json", content: Buffer.from(content) },
    fileSet(files),
    { message: "" },
  );

/** As a worker does it, but in this process. */
async function imported(content, files = {}) {
  const lease = await claimRun((await send(content, files)).id);
  const { revision, plan } = await preparePlan[lease.run.kind](lease.run);
  await finishPlan(lease, revision, await plan({ reviewExternalPlan } as never));
  return viewRun(admin, lease.run);
}

const edited = (name, edit) => {
  const json = JSON.parse(String(recorded(name)));
  edit(json);
  return JSON.stringify(json);
};
const textOf = async (run) => exportedLines(await exportPlan(await may("run.read", run))).join("\n");
const found = ({ findings }) => findings.map(({ code, address }) => `${code} ${address}`).sort();

describe.each([
  ["terraform", "alone", "Terraform 1.15.5"],
  ["terraform", "with its configuration", "Terraform 1.15.5"],
  ["tofu", "alone", "OpenTofu 1.11.5"],
  ["tofu", "with its configuration", "OpenTofu 1.11.5"],
])("a plan by %s, %s", (tool, how, importedFrom) => {
  const withSource = how !== "alone";
  const filesOf = (name) =>
    withSource ? { ...configuration(name), "prod.tfvars": 'a = "planted"', "terraform.tfstate": "planted" } : {};

  test("is reviewed, and none of its secrets is kept", async () => {
    await approve(admin, await imported(recorded("aws-before.terraform.json"), filesOf("aws-before")));
    const run = await imported(recorded(`aws-after.${tool}.json`), filesOf("aws-after"));
    expect(run).toMatchObject({ kind: "externalPlan", status: "planned", importedFrom });
    expect(run.diagnostics.map(({ detail }) => detail)).toContain("Production is frozen this week.");
    expect(found(run)).toEqual([
      "hidden-dependency aws_iam_instance_profile.app",
      "index-shift aws_key_pair.team",
      "literal-interpolation aws_iam_instance_profile.app",
      "rename aws_iam_user.deployer",
    ]);
    expect(run.findings.every(({ location }) => location?.file === "main.tf")).toBe(withSource);

    const text = await textOf(run);
    for (const line of [
      'replace module.network.aws_subnet.zone["a"]\n    # because var.first_block changed: 10 → 20',
      '~ cidr_block = "10.4.10.0/24" -> "10.4.20.0/24" # forces replacement',
      'because module.network.aws_subnet.zone["a"] is replaced (var.first_block changed: 10 → 20)',
      "destroy aws_iam_role.app (deposed object 00c0ffee)",
      "# Its index is now past count.",
      "forget aws_iam_user.legacy",
      "move aws_iam_user.auditor\n    # Moves from aws_iam_user.reader.",
      "import aws_iam_user.outsider",
      "read data.aws_subnet.first",
      "~ value = (sensitive value) -> (sensitive value)",
      "because aws_iam_role.app.tags changed outside Terraform",
      '+ tags["Owner"] = "console"',
      "update output.subnet",
    ])
      expect(text).toContain(line);
    expect(text.match(/ingress\[.*\]\.from_port.*/g)).toEqual(["ingress[0].from_port = 22"]);
    expect(text.includes('because var.stage changed: "dev" → "prod"')).toBe(withSource);

    const { graph, drift } = await readReview(await may("run.read", run));
    expect(drift.map(({ key }) => key)).toEqual(["aws_iam_role.app"]);
    const needs = (block) =>
      graph
        .find(({ id }) => id === block)
        .needs.filter((id) => id !== "var.session")
        .sort();
    expect(needs("module.network.aws_subnet.zone")).toEqual(["module.network.aws_vpc.this", "var.first_block"]);
    expect(needs("aws_security_group.web")).toEqual(
      expect.arrayContaining(["local.tags", "module.network.aws_vpc.this"]),
    );

    const blobs = await db().blob.findMany();
    const files = await readFiles((await may("run.read", run)).run.uploadId);
    const stored = [
      ...(await readFull(blobs.map(({ hash }) => hash))),
      ...[...files.values()].map(({ content }) => content),
      JSON.stringify([
        await readRedacted(blobs.flatMap(({ hash, redacted }) => (redacted ? hash : []))),
        await db().run.findMany(),
        await db().auditEntry.findMany(),
      ]),
    ];
    expect(stored.join("\n").match(/planted(?!-in-unchanged).{0,20}/g)).toBeNull();
    // Nothing flags this one, so it shows in the plan that creates it. In this plan its object does not change.
    expect((await readExternalPlan((await may("run.read", run)).run)).masked).not.toContain("planted");
  });
});

test.each([
  ["openstack.tofu.json", "Nothing in the configuration orders the two"],
  ["openstack-target.tofu.json", "This plan leaves that out."],
])("in %s a key pair is named without a reference", async (name, outcome) => {
  for (const files of [{}, configuration("openstack")]) {
    const run = await imported(recorded(name), files);
    expect(found(run)).toEqual(["hidden-dependency openstack_compute_instance_v2.app"]);
    expect(run.findings[0].message).toContain(
      `names openstack_compute_keypair_v2.deploy without referring to it. ${outcome}`,
    );
    expect(run.diagnostics.map(({ summary }) => summary)).toEqual(
      name.includes("target") ? ["This plan may cover only part of the configuration"] : [],
    );
  }
});

test("it ends as approved, is never applied, and leaves the workspace as it was", async () => {
  const run = await imported(recorded("aws-before.terraform.json"), configuration("aws-before"));
  expect(run.findings).toEqual([]);
  await setVariable(await may("workspace.variables"), variableSchema.parse({ name: "a", type: "string", text: "1" }));
  // The count of changes only tells open pages to load again.
  const stored = () => db().workspace.findUnique({ where: { name: workspace }, omit: { changeCount: true } });
  const before = await stored();
  await expect(apply(admin, run)).rejects.toThrow("made elsewhere");
  await approve(admin, run);
  expect(await viewRun(admin, run)).toMatchObject({ status: "approved", approvedBy: [admin.email] });

  const grant = await may("workspace.plan");
  await expect(apply(admin, run)).rejects.toThrow("made elsewhere");
  await expect(planAgain(await may("run.plan-again", run))).rejects.toThrow("made elsewhere");
  const { uploadId } = (await may("run.read", run)).run;
  await expect(createRun(grant, newRunSchema.parse({ uploadId }))).rejects.toThrow("made elsewhere");
  expect((await startDraft(grant, { fromRunId: run.id, destroy: false })).upload).toBeUndefined();
  expect(await stored()).toEqual(before);
});

test("the workspace's rule, requests for changes and lock all hold", async () => {
  const [plan, other] = [recorded("openstack.tofu.json"), await person("approver")];
  await setApprovalRule(
    await may("workspace.settings"),
    approvalRuleSchema.parse({ approvals: 2, applyOnLastApproval: true }),
  );
  const [queued, first] = [await send(plan), await imported(plan)];
  await requestChanges(await may("run.approve", first, other), { digest: first.digest, reason: "No." });
  const second = await imported(plan);
  for (const old of [queued, first]) expect((await viewRun(admin, old)).status).toBe("stale");
  await expect(approve(admin, first)).rejects.toThrow("stale");

  for (const approver of [admin, await person("approver")]) await approve(approver, second);
  expect((await viewRun(admin, second)).status).toBe("planned");
  await dismissObjection(await may("run.dismiss", second), second.tally.objections[0].id);

  const third = await imported(plan);
  expect((await viewRun(admin, second)).status).toBe("approved");
  await lockWorkspace(await may("workspace.lock"), "Frozen");
  await expect(approve(admin, third)).rejects.toThrow("Frozen");
});

test("a plan that stopped at an error shows its changes, and one with none needs no approval", async () => {
  const run = await imported(recorded("errored.terraform.json"));
  expect(run).toMatchObject({ status: "failed", summary: { add: 1 } });
  expect(run.diagnostics.map(({ detail }) => detail)).toContain("The first must be b.");
  await expect(approve(admin, run)).rejects.toThrow("failed");
  expect((await imported(recorded("unchanged.terraform.json"))).status).toBe("unchanged");
});

test.each([
  ["another's", configuration("errored"), "not the one that was planned"],
  ["broken", { "main.tf": 'password = "planted' }, "not valid HCL"],
  [
    "private",
    { "main.tf": 'module "a" { source = "git::https://planted@example.com/a.git?sshkey=planted" }' },
    "not been fetched",
  ],
  [
    "incomplete",
    { "main.tf": 'module "a" { source = "git::https://me:planted@example.com/a.git" }' },
    "not been fetched",
  ],
])("a configuration that is %s does not stop the review", async (_what, files, detail) => {
  const run = await imported(recorded("openstack.tofu.json"), files);
  expect(run).toMatchObject({
    status: "planned",
    diagnostics: [{ severity: "warning", detail: expect.stringContaining(detail) }],
  });
  const kept = await readFiles((await may("run.read", run)).run.uploadId);
  expect([...kept.values()].map(({ content }) => content).join()).not.toContain("planted");
});

test("a text that one plan shows and the next only hashes is no cause", async () => {
  await approve(admin, await imported(recorded("aws-before.terraform.json")));
  const next = edited("aws-after.terraform.json", (json) => {
    json.variables.stage.value = "dev";
    json.resource_changes = json.resource_changes.filter(({ name }) => name === "subnet");
    [json.resource_drift, json.output_changes] = [[], {}];
    json.configuration.root_module.resources.find(({ name }) => name === "subnet").expressions.insecure_value = {
      references: ["var.stage", "var.first_block"],
    };
  });
  const run = await imported(next);
  expect(run.variables.find(({ name }) => name === "stage").masked).toBe(true);
  expect((await textOf(run)).match(/because var\.\w+/g)).toEqual(["because var.first_block"]);
});

test("what is flagged as a whole is masked in its copies, and a nested object keeps its rows", async () => {
  const before = { timeouts: { create: "1m", delete: null } };
  const after = {
    timeouts: { create: "1m", delete: "2m" },
    tags: { a: "planted" },
    tags_all: { a: "planted" },
    copy: "planted",
  };
  const change = { actions: ["update"], before, after, after_sensitive: { tags: true } };
  const text = await textOf(
    await imported(edited("openstack.tofu.json", (json) => (json.resource_changes[0].change = change))),
  );
  expect(text).not.toContain("planted");
  expect(text.match(/timeouts.*/g)).toEqual(['timeouts.delete = "2m"']);
});

test("it reads a plan however it was saved, and finds its folder among others", async () => {
  const text = JSON.stringify(JSON.parse(String(recorded("openstack.tofu.json"))), null, 2).replaceAll("\n", "\r\n");
  const utf16 = () => Buffer.from(`\ufeff${text}`, "utf16le");
  const files = {
    "a/main.tf": configuration("errored")["main.tf"],
    "b/main.tf": configuration("openstack")["main.tf"],
  };
  for (const content of [`\ufeff${text}`, utf16(), utf16().swap16(), text.replace('"1.2"', '"1.9"')])
    expect(await imported(content, files)).toMatchObject({
      summary: { add: 3 },
      findings: [{ location: { file: "b/main.tf" } }],
    });
});

const plan = "openstack.tofu.json";
test.each([
  ["is a state file", '{"version":4,"serial":1,"lineage":"planted"}'],
  ['is a state, which "show -json" prints', recorded("state.json")],
  ["is an empty state", '{"format_version":"1.0"}'],
  ['is the log that "plan -json" prints', recorded("events.jsonl")],
  ["is a binary plan file", recorded("binary-plan")],
  ["is a plan as text", "Terraform will perform the following actions: planted"],
  ["is a configuration file", configuration("openstack")["main.tf"]],
  ["is JSON of some other kind", '{"name":"planted"}'],
  ["is JSON of some other kind", "[]"],
  ["is JSON that is cut off", recorded(plan).subarray(0, -50)],
  ["wrapper of setup-terraform", `[command]/bin/terraform-bin show -json\n${recorded(plan)}`],
  ["is empty", ""],
  ["or too large", String(recorded(plan)).replace('"before":null', '"before":1e9999')],
  ["format 2.0, which is newer", edited(plan, (json) => (json.format_version = "2.0"))],
  ["may not mark its secrets", edited(plan, (json) => (json.format_version = "0.1"))],
  ["see its resource_changes[0].change", edited(plan, (json) => (json.resource_changes[0].change = "planted"))],
  ["is no address", edited(plan, (json) => (json.resource_changes[0].address = "?"))],
  [
    "an action that Plandock does not know",
    edited(plan, (json) => (json.resource_changes[0].change.actions = ["clone"])),
  ],
  [
    "nested too deeply",
    String(recorded(plan)).replace('"before":null', `"before":${"[".repeat(50_000)}${"]".repeat(50_000)}`),
  ],
])("a file that %s is refused, and nothing is stored", async (message, content) => {
  const blobs = await db().blob.count();
  const error = await send(content, configuration("openstack")).catch((error) => error);
  expect(error).toMatchObject({ code: "invalid", message: expect.stringContaining(message) });
  expect(error.message).not.toContain("planted");
  expect(await db().blob.count()).toBe(blobs);
});

test("an ordinary upload does not keep a plan, and names a file that came by mistake", async () => {
  const upload = async (files) => createUpload(await may("workspace.plan"), fileSet(files));
  const { id } = await upload({ "main.tf": "", "plan.json": recorded(plan), "data.json": '{"checks":[]}' });
  expect([...(await readFiles(id)).keys()]).toEqual(["data.json", "main.tf"]);
  await expect(upload({ "plan.json": recorded(plan) })).rejects.toThrow("plan.json is a plan made elsewhere");
  await expect(upload({ tfplan: recorded("binary-plan") })).rejects.toThrow("tfplan is a binary plan file");
});

test("a plan past the limits is refused before it is read", async () => {
  await expect(send(",".repeat(2_000_001))).rejects.toThrow("two million values");
  const form = new FormData();
  form.set("plan", new Blob([Buffer.alloc(MAX_PLAN_BYTES + 1)]), "plan.json");
  await expect(readForm(new Request("http://localhost", { method: "POST", body: form }))).rejects.toThrow(
    "at most 50 MB",
  );
});
