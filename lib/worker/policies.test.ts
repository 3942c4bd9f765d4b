import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { recorded } from "@/e2e/external-plans/testing";
import { reviewExternalPlan } from "@/lib/evaluation/jobs/external-plan";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { purgeRun } from "@/lib/server/erasing/purge";
import { createExternalRun } from "@/lib/server/external-plans/create";
import { addFreeze, freezeSchema } from "@/lib/server/freezes/freezes";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { approveRun, dismissObjection, requestChanges } from "@/lib/server/gate/approvals";
import { rollBackAlone } from "@/lib/server/gate/emergency";
import { revertTo } from "@/lib/server/history/revert";
import { messageBody } from "@/lib/server/notifications/bodies";
import { addWebhook } from "@/lib/server/notifications/webhooks";
import { listBreaches } from "@/lib/server/policies/breaches";
import { policySchema, removePolicy, savePolicy } from "@/lib/server/policies/custom";
import { exceptionSchema, grantException, listExceptions, revokeException } from "@/lib/server/policies/exceptions";
import { readPolicySet } from "@/lib/server/policies/in-force";
import { levelsSchema, setLevels } from "@/lib/server/policies/levels";
import { claimJob } from "@/lib/server/queue/leases";
import { finishPlan } from "@/lib/server/runs/results";
import { apply, approve, claimRun, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { setAccess, setApprovalRule, setOnCallSettings } from "@/lib/server/workspaces/settings";
import { createWorkspace, lockWorkspace } from "@/lib/server/workspaces/workspaces";
import { holding } from "./held-lease";
import { preparePlan } from "./planning";
import { checkPolicies, tryPolicy } from "./policies";
import { workOn } from "./runs";
import { takeTo, workInProcess } from "./testing";

vi.stubEnv("PLANDOCK_MAX_COMPUTE_SECONDS", "3");
withDatabase();

const { signal } = new AbortController();
let admin, workspace, place, scope;

beforeEach(async () => {
  await db().user.updateMany({ data: { disabled: true } });
  await db().customPolicy.deleteMany();
  admin = await person("admin");
  workspace = await newWorkspace(admin);
  place = await db().workspace.findUniqueOrThrow({ where: { name: workspace } });
  scope = `workspace:${place.id}`;
});
afterEach(() => vi.useRealTimers());

const may = (permission, run?, actor = admin) => authorize(actor, permission, { workspace, runId: run?.id });
const sourceOf = (require, types = "terraform_data") =>
  `rule "team" {\nlevel = "block"\ntypes = ["${types}"]\nrequire = ${require}\nmessage = "Not that."\nfix = "Use another."\n}`;
const save = async (source) =>
  savePolicy(await may("server.policies"), policySchema.parse({ name: "Team", scope, source }));
const forbid = (value) => save(sourceOf(`change.after.input != "${value}"`));
const box = (name, input) => `resource "terraform_data" "${name}" { input = ${input} }\n`;
const queue = (text, request?) => queueRun(admin, workspace, { "main.tf": text }, request);
const plan = (text) => takeTo("planned", admin, queue(text));
const ship = (text) => takeTo("applied", admin, queue(text));
const except = async (wanted) =>
  grantException(await may("workspace.except"), exceptionSchema.parse({ rule: "team", reason: "Agreed", ...wanted }));
const askAgain = async () =>
  holding(await claimJob({ policyCheckId: place.id }), (held) => checkPolicies(held, signal));
const inDays = (days) => new Date(Date.now() + days * 86_400_000);
const travel = (now) => vi.useFakeTimers({ toFake: ["Date"], now });
const rollBack = async (run) => rollBackAlone(await may("run.approve", run), { digest: run.digest, reason: "Down" });
const allowRollback = async () =>
  setOnCallSettings(await may("workspace.settings"), { allowsEmergencyRollback: true, allowsReveal: false });
const BLOCKED = "The rule team blocks terraform_data.a: Not that. Use another.";

async function applied(run) {
  await approve(admin, run);
  await apply(admin, run);
  await workInProcess(run);
  return viewRun(admin, run);
}

describe("a block", () => {
  test("that comes later holds a waiting plan by every route, and leaves the rest alone", async () => {
    await ship(box("a", '"bad"') + box("old", '"bad"'));
    await ship(box("a", '"good"') + box("old", '"bad"'));
    await allowRollback();
    const run = await takeTo("planned", admin, revertTo(await may("workspace.plan"), 1));
    await approve(admin, run);
    await setApprovalRule(await may("workspace.settings"), approvalRuleSchema.parse({ applyOnLastApproval: true }));
    const routes = [() => approve(admin, run), () => apply(admin, run), () => rollBack(run)];

    const { id } = await forbid("bad");
    for (const route of routes) await expect(route()).rejects.toThrow("The policies have changed");
    await askAgain();
    for (const route of routes) await expect(route()).rejects.toThrow(BLOCKED);
    expect(await viewRun(admin, run)).toMatchObject({
      status: "planned",
      waitsFor: "exception",
      blockedBy: ["team"],
      findings: [{ rule: "team", address: "terraform_data.a", location: { file: "main.tf", line: 1 } }],
    });
    expect((await plan(box("a", '"better"') + box("old", '"bad"'))).blockedBy).toEqual([]);

    const today = async (actor) => (await listBreaches(await may("server.read", undefined, actor), 1)).rows;
    expect(await today(admin)).toMatchObject([{ workspace, address: "terraform_data.old", blocks: true }]);
    await except({ covers: "address", address: "terraform_data.old", until: inDays(1).toISOString().slice(0, 10) });
    await setAccess(await may("workspace.settings"), { restricted: true, members: [] });
    const stranger = await person("viewer");
    expect(await today(stranger)).toEqual([]);
    expect((await listExceptions(await may("server.read", undefined, stranger), 1)).rows).toEqual([]);

    await removePolicy(await may("server.policies"), id);
    await askAgain();
    expect(await today(admin)).toEqual([]);
    await apply(admin, run);
  });

  test("holds an external plan, however its last obstacle goes", async () => {
    await save(sourceOf("false", "*"));
    const content = { name: "plan.json", content: Buffer.from(recorded("aws-before.terraform.json")) };
    const lease = await claimRun(
      (
        await createExternalRun(await may("workspace.plan", undefined, await person("planner")), content, new Map(), {
          message: "",
        })
      ).id,
    );
    const prepared = await preparePlan.externalPlan(lease.run);
    await finishPlan(lease, null, await prepared.plan({ reviewExternalPlan } as never, undefined));
    const run = await viewRun(admin, lease.run);
    await expect(approve(admin, run)).rejects.toThrow("The rule team blocks");

    await except({ covers: "run", runId: run.id });
    const objector = await person("approver");
    await requestChanges(await may("run.approve", run, objector), { digest: run.digest, reason: "Wait" });
    await approve(admin, run);
    const { exceptions, tally } = await viewRun(admin, run);
    await revokeException(await may("workspace.except"), exceptions[0].id);
    await dismissObjection(await may("run.dismiss", run), tally.objections[0].id);
    expect(await viewRun(admin, run)).toMatchObject({ status: "planned", blockedBy: ["team"] });
  });

  test("is named in the notification of a waiting run", async () => {
    await forbid("bad");
    const target = {
      name: "chat",
      format: "slack",
      kinds: ["run.needs-approval"],
      url: "http://127.0.0.1:1",
      workspace,
    };
    await addWebhook(await may("server.settings"), target);
    await plan(box("a", '"bad"'));
    const { message } = await db().queuedJob.findFirstOrThrow({ where: { kind: "delivery" } });
    expect(message.data.blockedBy).toEqual(["team"]);
    expect(messageBody("slack", message)).toContain("It is blocked by policy (`team`)");
  });

  test("shows on a plan-only run", async () => {
    await forbid("bad");
    const run = await takeTo("previewed", admin, queue(box("a", '"bad"'), { planOnly: true }));
    expect(run.blockedBy).toEqual(["team"]);
  });

  test("that comes between the click and the worker stops the apply before it does anything", async () => {
    const run = await plan(box("a", '"bad"'));
    await approve(admin, run);
    await apply(admin, run);
    await forbid("bad");
    await workInProcess(run);
    expect(await viewRun(admin, run)).toMatchObject({ status: "stale", serial: null });
  });

  test("that the plan could not tell stops its step", async () => {
    await forbid("bad");
    const run = await plan(box("first", '"ad"') + box("a", '"b${terraform_data.first.output}"'));
    expect(run.findings).toMatchObject([{ severity: "warning", rule: "team", address: "terraform_data.a" }]);
    expect(await applied(run)).toMatchObject({
      status: "failed",
      diagnostics: [{ summary: "A policy blocks this step", detail: expect.stringContaining(BLOCKED) }],
    });
    const made = await db().resourceRevision.findMany({ where: { workspaceId: place.id } });
    expect(made.map(({ key }) => key)).toEqual(["terraform_data.first"]);
  });
});

test("an exception covers one run, or one address until its last day is over", async () => {
  await forbid("bad");
  const [first, second] = [await plan(box("a", '"bad"')), await plan(box("a", '"bad"') + box("b", '"bad"'))];
  await except({ covers: "run", runId: first.id });
  await except({ covers: "address", address: "terraform_data.b", until: inDays(1).toISOString().slice(0, 10) });
  expect(await viewRun(admin, second)).toMatchObject({
    whyCannotApprove: BLOCKED,
    exceptions: [{ address: "terraform_data.b", grantedBy: admin.email, reason: "Agreed" }],
  });
  travel(inDays(2));
  expect((await viewRun(admin, second)).whyCannotApprove).toContain("have 1 more");
  vi.useRealTimers();
  await expect(except({ covers: "address", address: "terraform_data.b", until: "2020-01-01" })).rejects.toThrow("over");
  expect((await applied(first)).status).toBe("applied");
  expect(await db().auditEntry.count({ where: { workspace, action: "policy.except" } })).toBe(2);
});

test("a built-in rule has the level of the narrowest scope that gives one", async () => {
  await createWorkspace(await may("server.create-workspace"), "prod", { project: "shop" });
  const prod = await db().workspace.findUniqueOrThrow({ where: { name: "prod" } });
  const set = async (scope, levels, registries?) =>
    setLevels(await may("server.policies"), levelsSchema.parse({ scope, levels, registries }));
  const levelsOf = async (one) =>
    (await readPolicySet(db(), one))?.sources.map(({ name, text }) => `${name} ${/"(warn|block)"/.exec(text)[1]}`);
  await set("all", { pinned_images: "warn", healthcheck: "warn" });
  await set(`project:${prod.projectId}`, { pinned_images: "block", memory_limit: "block" });
  await set(`workspace:${prod.id}`, { memory_limit: "off" });
  expect(await levelsOf(prod)).toEqual(["pinned_images block", "healthcheck warn"]);
  expect(await levelsOf(place)).toEqual(["pinned_images warn", "healthcheck warn"]);
  await expect(set("all", { listed_registries: "block" })).rejects.toThrow("List a registry");
  await set("all", {});
  expect(await levelsOf(place)).toBeUndefined();
});

test("a policy is refused with its line, or for a rule's name that is taken", async () => {
  await expect(save(sourceOf("var.x"))).rejects.toThrow("Line 4: Unknown variable");
  await forbid("bad");
  const other = policySchema.parse({ name: "Other", scope: "all", source: sourceOf("true") });
  await expect(savePolicy(await may("server.policies"), other)).rejects.toThrow("Team already has a rule named team");
});

test("a trial asks recent runs and what is applied, and gets no secret", async () => {
  await ship(box("a", '"bad"') + box("secret", 'sensitive("bad")'));
  await purgeRun(await may("run.purge", await plan(box("purged", '"bad"'))));
  const run = await takeTo("previewed", admin, queue(box("a", '"bad"') + box("b", '"bad"'), { planOnly: true }));
  expect(await tryPolicy({ scope, source: sourceOf('change.after.input != "bad"') })).toMatchObject({
    runs: [{ run: { id: run.id }, blocks: 1, findings: [{ address: "terraform_data.b" }] }],
    applied: [
      {
        workspace,
        findings: [
          { severity: "error", address: "terraform_data.a" },
          { severity: "warning", address: "terraform_data.secret", message: expect.stringContaining("unknown") },
        ],
      },
    ],
  });
});

test("a rule that runs away ends at the plan's limits, and lets nothing through", async () => {
  await save(sourceOf('alltrue([for round in range(1000) : bcrypt("x", 16) != ""])'));
  const run = await queue(box("a", 1));
  await holding(await claimRun(run.id), (held) => workOn(held, signal));
  expect(await viewRun(admin, run)).toMatchObject({
    status: "failed",
    diagnostics: [{ detail: expect.stringContaining("PLANDOCK_MAX_COMPUTE_SECONDS") }],
  });
});

test("approving a plan that is expected to fail takes an acknowledgement", async () => {
  const run = await plan(box("a", 1));
  const error = {
    code: "name-conflict",
    severity: "error",
    address: "terraform_data.a",
    message: "",
    fix: "",
  } as const;
  await db().run.update({ where: { id: run.id }, data: { findings: [error] } });
  const approval = { digest: run.digest, acceptsDataLoss: true };
  await expect(approveRun(await may("run.approve", run), approval)).rejects.toThrow("expected to fail");
  await approveRun(await may("run.approve", run), { ...approval, acceptsErrors: true });
  const { detail } = await db().auditEntry.findFirstOrThrow({ where: { runId: run.id, action: "run.approved" } });
  expect(detail).toContain("expected to fail: name-conflict at terraform_data.a");
});

test("a freeze and a lock hold an apply until they end, and an emergency rollback passes both", async () => {
  await ship(box("a", 1));
  await ship(box("a", 2));
  await allowRollback();
  const run = await takeTo("planned", admin, revertTo(await may("workspace.plan"), 1));
  await approve(admin, run);
  const [from, until] = [-1, 2].map((days) => inDays(days).toISOString().slice(0, 16));
  const freeze = { kind: "dates", reason: "Sale", scope, timeZone: "Asia/Tokyo", from, until };
  await addFreeze(await may("server.policies"), freezeSchema.parse(freeze));
  await lockWorkspace(await may("workspace.lock"), "Moving", 1);
  await expect(apply(admin, run)).rejects.toThrow("locked by");
  travel(inDays(1));
  await expect(apply(admin, run)).rejects.toThrow(/frozen until .* \(Asia\/Tokyo\): Sale/);
  await lockWorkspace(await may("workspace.lock"), "Moving again", 1);
  travel(inDays(1));
  expect((await viewRun(admin, run)).whyCannotApply).toBeUndefined();
  vi.useRealTimers();
  await rollBack(run);
});
