import { beforeEach, describe, expect, test } from "vitest";
import { summarize } from "@/lib/review/diff/changes";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { LeaseLost } from "@/lib/server/queue/leases";
import { applyRun, cancelRun, discardRun } from "@/lib/server/runs/apply";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { listEvents } from "@/lib/server/runs/events";
import { finishApply, finishPlan, recordProgress } from "@/lib/server/runs/results";
import {
  apply,
  approve,
  claimRun,
  fileSet,
  newWorkspace,
  person,
  queueRun,
  viewRun,
  withDatabase,
} from "@/lib/server/testing";
import { editUpload } from "@/lib/server/uploads/uploads";
import { setAccess, setApprovalRule, setArchived } from "@/lib/server/workspaces/settings";
import { deleteVariable, setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { lockWorkspace, unlockWorkspace } from "@/lib/server/workspaces/workspaces";
import { approvalRuleSchema } from "./approval-rule";
import { approveRun, dismissObjection, liftObjection, requestChanges, withdrawApproval } from "./approvals";
import { runsWaitingFor } from "./waiting";

withDatabase();

let admin, planner, first, second, workspace;

beforeEach(async () => {
  await db().user.updateMany({ data: { disabled: true } });
  await db().run.updateMany({ data: { status: "discarded" } });
  [admin, planner, first, second] = [
    await person("admin"),
    await person("planner"),
    await person("approver"),
    await person("approver"),
  ];
  workspace = await newWorkspace(admin);
});

const as = (actor, permission, run?) => authorize(actor, permission, { workspace, runId: run?.id });
const setRule = async (rule) => setApprovalRule(await as(admin, "workspace.settings"), approvalRuleSchema.parse(rule));
const setStage = async (actor, text) =>
  setVariable(await as(actor, "workspace.variables"), variableSchema.parse({ name: "stage", text }));

/** Stands in for the worker: the gate does not look inside a plan. */
async function propose({ destroy = 0, findings = [], meanwhile = async () => {} } = {}) {
  const lease = await claimRun();
  const { revision } = await db().workspace.findUnique({ where: { name: workspace } });
  await meanwhile();
  const plan = {
    encoded: "plan",
    encodedVariables: "",
    applyable: true,
    reviewJson: Buffer.from(JSON.stringify({ changes: [], drift: [], outputs: [], graph: [], causes: {} })),
    summary: { ...summarize([]), destroy },
    findings,
  };
  await finishPlan(lease, revision, { diagnostics: [], variables: [], plan });
  return viewRun(admin, lease.run);
}

async function planned(author = planner, options = {}) {
  await queueRun(author, workspace, { "main.tf": "" });
  return propose(options);
}

const obstacle = async (run) => (await viewRun(admin, run)).whyCannotApply;

describe("approvals", () => {
  test("come from different people, and more of them for a plan that destroys", async () => {
    await setRule({ approvals: 1, destructiveApprovals: 2 });
    const run = await planned(planner, { destroy: 1 });
    await approve(first, run);
    await approve(first, run);
    await expect(apply(first, run)).rejects.toThrow("Needs 1 more approval.");
    await approve(second, run);
    await apply(first, run);
    expect(await viewRun(admin, run)).toMatchObject({ status: "applying", approvedBy: [first.email, second.email] });
  });

  test("are more for a plan with a danger, and one that erases data is acknowledged on record", async () => {
    await setRule({ dangerApprovals: 2 });
    const finding = { code: "data-loss", severity: "danger", address: "docker_volume.a", message: "", fix: "" };
    const harmless = await planned(planner, { findings: [{ ...finding, code: "rename", severity: "warning" }] });
    expect(await obstacle(harmless)).toBe("Needs 1 more approval.");
    const run = await planned(planner, { findings: [finding] });
    await expect(approve(first, run)).rejects.toThrow("erases data");
    expect(await obstacle(run)).toBe("Needs 2 more approvals.");
    await approveRun(await as(first, "run.approve", run), { digest: run.digest, acceptsDataLoss: true });
    expect(await obstacle(run)).toBe("Needs 1 more approval.");
    expect(JSON.stringify(await db().auditEntry.findMany())).toContain(
      "Understands that it erases data: docker_volume.a.",
    );
  });

  test("belong to one digest, which differs even for the same plan", async () => {
    const [run, twin] = [await planned(), await planned()];
    await expect(approve(first, { id: run.id, digest: twin.digest })).rejects.toThrow(
      "not the plan that you were shown",
    );
  });

  test.each([
    ["is demoted", () => db().user.update({ where: { id: first.id }, data: { role: "planner" } })],
    ["is disabled", () => db().user.update({ where: { id: first.id }, data: { disabled: true } })],
    ["loses access", async () => setAccess(await as(admin, "workspace.settings"), { restricted: true, members: [] })],
    ["is not on a new list", () => setRule({ approverIds: [second.id] })],
    ["withdraws", async (run) => withdrawApproval(await as(first, "run.approve", run))],
    [
      "approved too long ago",
      async () => {
        await setRule({ expiryHours: 1 });
        await db().approval.updateMany({ data: { createdAt: new Date(Date.now() - 3601_000) } });
      },
    ],
  ])("stop counting when the approver %s", async (_what, change) => {
    const run = await planned();
    await approve(first, run);
    expect(await obstacle(run)).toBeUndefined();
    await change(run);
    await expect(apply(admin, run)).rejects.toThrow("Needs 1 more approval.");
  });

  test("of a plan that erases data need an acknowledgement", async () => {
    await expect(approve(first, await planned(planner, { findings: [{ code: "data-loss" }] }))).rejects.toThrow(
      "erases data",
    );
  });

  test("can start the apply", async () => {
    await setRule({ approvals: 2, applyOnLastApproval: true });
    const run = await planned();
    await approve(first, run);
    expect((await viewRun(admin, run)).status).toBe("planned");
    await approve(second, run);
    expect((await viewRun(admin, run)).status).toBe("applying");
  });

  test("start the apply only where the button said so", async () => {
    await setRule({ approvals: 2, applyOnLastApproval: true });
    const run = await planned();
    expect((await viewRun(first, run)).approvalApplies).toBe(false);
    await approve(second, run);
    expect((await viewRun(first, run)).approvalApplies).toBe(true);
    expect((await viewRun(second, run)).approvalApplies).toBe(false);
    await lockWorkspace(await as(admin, "workspace.lock"), "Freeze");
    expect((await viewRun(first, run)).approvalApplies).toBe(false);
  });

  test("given at once, by buttons that said only Approve, start nothing", async () => {
    await setRule({ approvals: 2, applyOnLastApproval: true });
    const run = await planned();
    const click = async (actor) =>
      approveRun(await as(actor, "run.approve", run), { digest: run.digest, applies: false });
    await Promise.all([click(first), click(second)]);
    expect(await viewRun(admin, run)).toMatchObject({ status: "planned", whyCannotApply: undefined });
  });

  test("that too few people could give are counted as such", async () => {
    await setRule({ approvals: 2, approverIds: [first.id, second.id] });
    await db().user.update({ where: { id: second.id }, data: { disabled: true } });
    expect((await planned()).tally).toMatchObject({ required: 2, possible: 1 });
  });

  test("are asked of those whose approval would count, and an approved run waits for any approver to apply it", async () => {
    const run = await planned(first);
    const waitsFor = async (actor) =>
      (await runsWaitingFor(await as(actor, "server.read"))).runs.some(({ id }) => id === run.id);
    expect([await waitsFor(planner), await waitsFor(first), await waitsFor(second)]).toEqual([false, false, true]);
    await approve(admin, run);
    expect([await waitsFor(planner), await waitsFor(first), await waitsFor(second)]).toEqual([false, true, true]);
    await apply(admin, run);
    expect(await waitsFor(second)).toBe(false);
  });
});

describe("authors", () => {
  test("are whoever uploaded, planned again, or changed a variable", async () => {
    await setStage(admin, "prod");
    await deleteVariable(await as(second, "workspace.variables"), "stage");
    await planAgain(await as(first, "run.plan-again", await planned()));
    const run = await propose();
    for (const author of [first, second]) await expect(approve(author, run)).rejects.toThrow("You are an author");
    await approve(admin, run);
  });

  test("fill only the places that no one else could", async () => {
    await setRule({ approvals: 2 });
    await setStage(second, "prod");
    const run = await planned(first);
    await approve(second, run);
    await expect(approve(first, run)).rejects.toThrow("You are an author");
    await approve(admin, run);
    expect(await obstacle(run)).toBeUndefined();
  });

  test("cannot make authors of everyone else, to approve alone", async () => {
    await setStage(admin, "prod");
    await planAgain(await as(first, "run.plan-again", await planned(second)));
    const run = await propose();
    await expect(approve(first, run)).rejects.toThrow("You are an author");
    await approve(second, run);
  });

  test("include someone who sets a variable while the run is queued", async () => {
    await queueRun(planner, workspace, { "main.tf": "" });
    await setStage(first, "prod");
    await expect(approve(first, await propose())).rejects.toThrow("You are an author");
  });

  test("may approve if the workspace allows it", async () => {
    await setRule({ authorsMayApprove: true });
    const run = await planned(first);
    await approve(first, run);
    expect(await obstacle(run)).toBeUndefined();
  });
});

test("a request for changes outlives a new plan, until that person approves or an admin dismisses it", async () => {
  const old = await planned();
  for (const reviewer of [first, second])
    await requestChanges(await as(reviewer, "run.approve", old), { digest: old.digest, reason: "No." });
  await approve(admin, old);
  await planAgain(await as(planner, "run.plan-again", old));
  const run = await propose();
  expect(await obstacle(old)).toMatch("stale");
  expect(run.tally.counted).toBe(0);

  await approve(first, run);
  expect(await obstacle(run)).toBe(`Changes were requested by ${second.email}.`);
  await dismissObjection(await as(admin, "run.dismiss", run), run.tally.objections[1].id);
  expect(await obstacle(run)).toBeUndefined();
});

test.each([
  ["a changed variable", () => setStage(admin, "prod"), "stale"],
  ["archiving", async () => setArchived(await as(admin, "workspace.settings"), true), "stale"],
  ["a discard", async (run) => discardRun(await as(planner, "run.discard", run)), "discarded"],
])("%s stops an approved run", async (_what, change, reason) => {
  const run = await planned();
  await approve(first, run);
  await change(run);
  await expect(apply(first, run)).rejects.toThrow(reason);
});

test("a request for changes follows the same files to a new run", async () => {
  const old = await planned();
  await requestChanges(await as(first, "run.approve", old), { digest: old.digest, reason: "No." });
  expect(await obstacle(await planned())).toBe(`Changes were requested by ${first.email}.`);
});

describe("a request for changes", () => {
  const object = async (actor, run, reason = "No.") =>
    requestChanges(await as(actor, "run.approve", run), { digest: run.digest, reason });
  const standing = async (run) => (await viewRun(admin, run)).tally.objections;
  const reasons = async (run) => (await standing(run)).map(({ reason }) => reason);
  const lift = async (actor, run) => liftObjection(await as(actor, "run.approve", run), (await standing(run))[0].id);
  async function pushed(text, base?) {
    await queueRun(planner, workspace, { "main.tf": text }, { basedOnId: base?.id });
    return propose();
  }

  test("holds for an earlier push of the same files, and when it is planned again", async () => {
    const [run, twin] = [await planned(), await planned()];
    await object(first, run);
    expect(await reasons(twin)).toEqual(["No."]);
    await planAgain(await as(planner, "run.plan-again", run));
    const again = await propose();
    await approve(second, again);
    await expect(apply(second, again)).rejects.toThrow(`Changes were requested by ${first.email}.`);
  });

  test("holds for a run that was made from those files before it, and for that run's files", async () => {
    const [twin, run] = [await pushed("# bad"), await pushed("# bad")];
    const [edited, pushedEdit] = [await pushed("# edited", twin), await pushed("# edited")];
    await object(first, run);
    expect(await standing(edited)).toMatchObject([{ madeOn: { number: run.number } }]);
    expect(await reasons(pushedEdit)).toEqual(["No."]);
  });

  test("holds for an edit of its files that names no run to start from", async () => {
    const run = await pushed("# bad");
    await object(first, run);
    const grant = await as(planner, "workspace.plan");
    let { uploadId } = await db().run.findUnique({ where: { id: run.id } });
    for (const text of ["# edit", "# edited"])
      uploadId = (await editUpload(grant, uploadId, fileSet({ "main.tf": text }), [])).id;
    await createRun(grant, newRunSchema.parse({ uploadId }));
    expect(await reasons(await propose())).toEqual(["No."]);
  });

  test("does not hold for other files, another workspace, or what starts from an applied run", async () => {
    const applied = await pushed("# live");
    await approve(first, applied);
    await apply(first, applied);
    await finishApply(await claimRun(), { diagnostics: [] });
    await object(first, await pushed("# live"));
    expect(await reasons(await pushed("# next", applied))).toEqual([]);
    workspace = await newWorkspace(admin);
    expect(await reasons(await pushed("# live"))).toEqual([]);
  });

  test("outlives a discard", async () => {
    const run = await planned();
    await object(first, run);
    await discardRun(await as(planner, "run.discard", run));
    expect(await reasons(await planned())).toEqual(["No."]);
  });

  test("is lifted by its maker, even one who may not approve, for every run and on record", async () => {
    const [run, twin] = [await planned(first), await planned(first)];
    await object(first, run);
    expect((await runsWaitingFor(await as(first, "server.read"))).runs.map(({ id }) => id)).toEqual([run.id, twin.id]);
    await expect(lift(second, twin)).rejects.toThrow(`Only ${first.email} can lift`);
    await lift(first, twin);
    expect(await obstacle(run)).toBe("Needs 1 more approval.");
    expect(await db().auditEntry.count({ where: { runId: twin.id, action: "run.lifted" } })).toBe(1);
    expect((await listEvents(await as(admin, "run.read", run))).at(-1).note).toMatch(`ended on run ${twin.number}`);
  });

  test("that an edit has met, by its maker's approval, still holds for the old files", async () => {
    const run = await pushed("# bad");
    await object(first, run);
    const mended = await pushed("# good", run);
    await approve(first, mended);
    expect(await obstacle(mended)).toBeUndefined();
    expect(await reasons(await pushed("# good"))).toEqual([]);
    expect(await reasons(await pushed("# bad"))).toEqual(["No."]);
  });

  test.each([
    ["a destroy", { options: { mode: "destroy" } }],
    ["other values", { variables: [{ name: "stage", text: "prod" }] }],
  ])("on %s stays when its maker approves another plan of the same files", async (_what, request) => {
    await queueRun(planner, workspace, { "main.tf": "# live" }, request);
    const [unwanted, other] = [await propose(), await pushed("# live")];
    await approve(second, unwanted);
    await object(first, unwanted);
    await object(first, other, "One moment.");
    await approve(first, other);
    expect(await obstacle(other)).toBeUndefined();
    expect(await reasons(unwanted)).toEqual(["No."]);
  });

  test("ends when its maker approves the same plan, or the one that took its place", async () => {
    const [run, twin] = [await planned(), await planned()];
    await object(first, run);
    await approve(first, twin);
    expect(await reasons(run)).toEqual([]);

    const wrong = await pushed("# live");
    await object(first, wrong);
    const mended = { basedOnId: wrong.id, variables: [{ name: "stage", text: "prod" }] };
    await queueRun(planner, workspace, { "main.tf": "# live" }, mended);
    await approve(first, await propose());
    expect(await reasons(await pushed("# live"))).toEqual([]);
  });

  test("is not lifted by an approval from before it", async () => {
    const [run, twin] = [await planned(), await planned()];
    await approve(first, twin);
    await object(first, run);
    await expect(apply(admin, twin)).rejects.toThrow("Changes were requested");
  });

  test("that was replaced is not dismissed unread", async () => {
    const run = await planned();
    await object(first, run, "A typo.");
    const [{ id }] = await standing(run);
    await object(first, run, "It erases the database.");
    await expect(dismissObjection(await as(admin, "run.dismiss", run), id)).rejects.toThrow("ended or replaced");
    expect(await reasons(run)).toEqual(["It erases the database."]);
  });

  test("made as its twin is applied holds it back only if it came first", async () => {
    const outcomes = [];
    for (const applyFirst of [true, false]) {
      workspace = await newWorkspace(admin);
      const [run, twin] = [await planned(), await planned()];
      await approve(second, twin);
      const [applier, objector] = [await as(second, "run.apply", twin), await as(first, "run.approve", run)];
      const racers = [() => applyRun(applier), () => requestChanges(objector, { digest: run.digest, reason: "No." })];
      await Promise.allSettled((applyFirst ? racers : racers.reverse()).map((race) => race()));
      outcomes.push((await viewRun(admin, twin)).status);
      await db().run.updateMany({ data: { status: "discarded" } });
    }
    expect(outcomes).toEqual(["applying", "planned"]);
  });
});

test("a plan made while the workspace changed is stale at once", async () => {
  expect((await planned(planner, { meanwhile: () => setStage(admin, "prod") })).status).toBe("stale");
});

test("a lock holds applies back, and so does another apply", async () => {
  const [run, other] = [await planned(), await planned()];
  for (const each of [run, other]) await approve(first, each);
  await lockWorkspace(await as(second, "workspace.lock"), "Freeze");
  await expect(apply(first, run)).rejects.toThrow(`locked by ${second.email}: Freeze`);
  await unlockWorkspace(await as(first, "workspace.lock"));
  await apply(first, run);
  await expect(apply(first, other)).rejects.toThrow("another run applies");

  await cancelRun(await as(first, "run.cancel", run));
  await finishApply(await claimRun(), { diagnostics: [], stopped: true });
  expect((await viewRun(admin, run)).status).toBe("canceled");
  await apply(first, other);
});

test.each([
  { cancels: true, stopped: true, status: "canceled" },
  { cancels: true, stopped: false, status: "failed" },
  { cancels: false, stopped: true, status: "failed" },
])("an apply with an error keeps it and ends as $status (%#)", async ({ cancels, stopped, status }) => {
  const run = await planned();
  await approve(first, run);
  await apply(first, run);
  const lease = await claimRun();
  if (cancels) await cancelRun(await as(first, "run.cancel", run));
  const diagnostics = [{ severity: "error", summary: "Sleep interrupted", detail: "" }];
  await finishApply(lease, { diagnostics, stopped });
  expect(await viewRun(admin, run)).toMatchObject({ status, diagnostics });
});

test("twenty applies at once start one, with one audit row", async () => {
  const run = await planned();
  await approve(first, run);
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => apply(first, run)));
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect(await db().auditEntry.count({ where: { runId: run.id, action: "run.apply" } })).toBe(1);
});

test("a withdrawal against an apply ends one way or the other", async () => {
  const outcomes = new Set();
  for (const applyFirst of [true, false]) {
    workspace = await newWorkspace(admin);
    const run = await planned();
    await approve(first, run);
    const [applier, withdrawer] = [await as(second, "run.apply", run), await as(first, "run.approve", run)];
    const racers = [() => applyRun(applier), () => withdrawApproval(withdrawer)];
    const results = await Promise.allSettled((applyFirst ? racers : racers.reverse()).map((race) => race()));
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    const { status, tally } = await viewRun(admin, run);
    outcomes.add(`${status} with ${tally.counted}`);
    await db().run.updateMany({ data: { status: "discarded" } });
  }
  expect([...outcomes].sort()).toEqual(["applying with 1", "planned with 0"]);
});

test("a worker that has lost its lease can write nothing", async () => {
  const run = await planned();
  await approve(first, run);
  await apply(first, run);
  const lost = await claimRun();
  expect(await claimRun()).toBeUndefined();
  await db().queuedJob.update({ where: { runId: run.id }, data: { leaseId: null } });
  expect(await claimRun()).toMatchObject({ attempts: 2 });
  await expect(recordProgress(lost, [], ["entry"])).rejects.toThrow(LeaseLost);
  await expect(finishApply(lost, { diagnostics: [] })).rejects.toThrow(LeaseLost);
});
