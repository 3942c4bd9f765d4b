import { beforeAll, describe, expect, test } from "vitest";
import { redact, valueOf } from "@/lib/review/testing";
import { authorize } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import { revertTo } from "@/lib/server/history/revert";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { saveHost } from "@/lib/server/hosts/hosts";
import { levelsSchema, setLevels } from "@/lib/server/policies/levels";
import { compareProject } from "@/lib/server/projects/comparison";
import {
  changeProject,
  deleteProject,
  describeSettings,
  projectFormSchema,
  projectRows,
} from "@/lib/server/projects/projects";
import { promotedFrom } from "@/lib/server/projects/promotion";
import { asAdmin, idsOf, limit, newProject, promoteTo, rowOf, valuesOf } from "@/lib/server/projects/testing";
import { describeTrackRecord, RecordReader, trackRecordOf } from "@/lib/server/projects/track-record";
import { verdictText } from "@/lib/server/projects/verdict-text";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { storeBlobs } from "@/lib/server/storage/blobs";
import { apply, approve, fileSet, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { readUpload, stageFiles, storeManifest } from "@/lib/server/uploads/manifest";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { setVariable } from "@/lib/server/workspaces/variables";
import { takeTo } from "./testing";

withDatabase();

let admin, approver;
beforeAll(async () => {
  [admin, approver] = [await person("admin"), await person("admin")];
  await saveHost(await asAdmin(admin), hostFormSchema.parse({ name: "host", address: "unix:///nonexistent" }));
});

const main = (release = 1) => `
  variable "tag"   { default = "0" }
  variable "stage" { default = "none" }
  variable "key" {
    default   = "unset"
    sensitive = true
  }
  resource "terraform_data" "app" { input = [${release}, var.tag, var.stage, var.key] }`;

const given = (values) => ({ variables: Object.entries(values).map(([name, text]) => ({ name, text })) });

const ship = (workspace, files, request = {}, author = admin) =>
  takeTo("applied", approver, queueRun(author, workspace, files, request));
const planned = (queued) => takeTo("planned", admin, queued);
const stored = ({ id }) => db().run.findUniqueOrThrow({ where: { id } });
const may = (permission, { id }, actor = admin) => authorize(actor, permission, { runId: id });
const filesOf = async (run) => {
  const { uploadId, modules } = await stored(run);
  return Object.fromEntries(
    Array.from(await readUpload(uploadId, modules), ([path, { content }]) => [path, String(content)]),
  );
};
const set = async (workspace, name, text) =>
  setVariable(await authorize(admin, "workspace.variables", { workspace }), {
    name,
    text,
    type: "string",
    sensitive: false,
  });
async function verdictOf(run, reader = admin) {
  const record = await describeTrackRecord(await may("run.read", run, reader));
  return record && verdictText(record.verdict, Date.now(), record.workspace && "staging");
}

test("a promotion takes the files and the promoted values, leaves variable files and secrets, and lasts", async () => {
  const { staging, prod } = await newProject(admin, "tag, key");
  await ship(
    prod,
    { "main.tf": main(), "prod.tfvars": 'stage = "prod"\nkey = "prod-key"' },
    { varFiles: ["prod.tfvars"] },
  );
  const own = { "terraform.tfvars": 'stage = "staging"\nkey = "staging-key"', "prod.tfvars": 'stage = "forged"' };
  await ship(
    staging,
    { "main.tf": main(2), "notes.txt": "new", ...own },
    { ...given({ tag: "1.1" }), message: "Bump" },
  );

  const first = await planned(promoteTo(admin, prod));
  expect(first).toMatchObject({ kind: "promotion", message: "Bump" });
  expect(await filesOf(first)).toEqual({
    "main.tf": main(2),
    "notes.txt": "new",
    "prod.tfvars": 'stage = "prod"\nkey = "prod-key"',
  });
  const values = { tag: "1.1 from the promotion", stage: "prod from prod.tfvars", key: "hidden from prod.tfvars" };
  expect(valuesOf(first)).toEqual(values);

  // Neither a newer release in staging nor a newer variable in prod changes what was promoted.
  await ship(staging, { "main.tf": main(3) }, given({ tag: "1.2" }));
  await set(prod, "tag", "pinned");
  expect((await viewRun(admin, first)).status).toBe("stale");
  const again = await takeTo("applied", approver, planAgain(await may("run.plan-again", first)));
  expect(again.kind).toBe("promotion");
  expect(valuesOf(again)).toEqual(values);
  expect((await filesOf(again))["main.tf"]).toBe(main(2));

  // A pipeline's run starts from no other.
  const push = (files = {}) => planned(queueRun(admin, prod, { "main.tf": main(4), ...files }));
  const pushed = await push();
  expect(pushed.kind).toBe("plan");
  expect(valuesOf(pushed).tag).toBe(`1.1 from run ${again.number}`);
  await set(prod, "tag", "hotfix");
  expect(valuesOf(await push()).tag).toBe("hotfix from the workspace");
});

test("an edited promotion stays one, a newer one replaces it, and fetched modules move with the root", async () => {
  const { staging, prod } = await newProject(admin);
  const files = { "README.md": "", "envs/staging/main.tf": main(), "envs/prod/main.tf": main() };
  await ship(prod, files, { root: "envs/prod" });
  const applied = await ship(staging, files, { root: "envs/staging", ...given({ tag: "2" }) });
  const module = fileSet({ "envs/staging/.terraform/modules/web/main.tf": "# as fetched" });
  const entries = await stageFiles("modules", module);
  const filesHash = await transaction((tx) => storeManifest(tx, "modules", entries));
  const fetched = [{ address: "module.web", source: "git::web", commit: "abc" }];
  await db().run.update({ where: { id: applied.id }, data: { modules: { filesHash, fetched } } });

  const first = await promoteTo(admin, prod);
  expect(first.root).toBe("envs/prod");
  const grant = await authorize(admin, "workspace.plan", { workspace: prod });
  const { id: uploadId } = await editUpload(grant, first.uploadId, fileSet({ "notes.txt": "edited" }), []);
  const edited = await planned(
    createRun(grant, newRunSchema.parse({ uploadId, root: "envs/prod", basedOnId: first.id })),
  );
  expect(edited.kind).toBe("promotion");
  expect(valuesOf(edited).tag).toBe("2 from the promotion");
  expect((await filesOf(edited))["envs/prod/.terraform/modules/web/main.tf"]).toBe("# as fetched");
  expect(await verdictOf(edited)).toBe("Never ran in staging, which has other files");

  await promoteTo(admin, prod);
  expect((await viewRun(admin, edited)).status).toBe("stale");
});

test("the authors are the promoter and whoever had a hand in staging since the last promotion", async () => {
  const { staging, prod } = await newProject(admin);
  const [old, first, second, promoter] = await Promise.all(Array.from({ length: 4 }, () => person("approver")));
  await ship(staging, { "main.tf": main(1) }, {}, old);
  await takeTo("applied", approver, promoteTo(promoter, prod));
  await ship(staging, { "main.tf": main(2) }, {}, first);
  await ship(staging, { "main.tf": main(3) }, {}, second);
  const run = await planned(promoteTo(promoter, prod));
  expect((await stored(run)).authorIds.toSorted()).toEqual([first.id, second.id, promoter.id].sort());
  await expect(approve(first, run)).rejects.toThrow("an author of this run");
  await approve(old, run);
});

describe("with one release in staging", () => {
  let id, staging, prod, applied;
  beforeAll(async () => {
    ({ id, staging, prod } = await newProject(admin));
    await expect(promoteTo(admin, prod)).rejects.toThrow(`Nothing has been applied in ${staging} yet.`);
    applied = await ship(staging, { "main.tf": main() }, given({ tag: "1" }));
  });

  test("the first workspace, and a version that has gone by, are refused", async () => {
    await expect(promoteTo(admin, staging)).rejects.toThrow("No workspace comes before");
    await expect(promoteTo(admin, prod, 0)).rejects.toThrow("has changed since you looked");
  });

  test.each([
    ["is applying", { workspace: { update: { applyingRunId: "any" } } }, "is being applied"],
    ["failed part way", { status: "failed" }, "No run's files describe all"],
    [
      "was applied in part",
      { options: { mode: "normal", targets: ["a.b"], excludes: [] } },
      "No run's files describe all",
    ],
    ["was destroyed", { options: { mode: "destroy", targets: [], excludes: [] } }, "has been destroyed"],
    ["was purged", { upload: { update: { purged: true } } }, "has purged the files"],
  ])("staging that %s is not promoted", async (_, data, message) => {
    const change = (data) => db().run.update({ where: { id: applied.id }, data });
    await change(data);
    await expect(promoteTo(admin, prod)).rejects.toThrow(message);
    const { status, options } = applied;
    await change({
      status,
      options,
      workspace: { update: { applyingRunId: null } },
      upload: { update: { purged: false } },
    });
  });

  test("a workspace that applies only its branch gets the branch's files, if they are the same", async () => {
    const grant = await authorize(admin, "workspace.plan", { workspace: prod });
    const repository = { create: { url: "https://git.example/shop" } };
    const settings = { branch: "main", folder: ".", varFiles: ["prod.tfvars"], paths: [], allowsUploads: false };
    const where = { workspaceId: grant.workspace.id };
    await db().gitConnection.create({ data: { ...settings, repository, workspace: { connect: { name: prod } } } });
    async function branchHas(text) {
      const upload = await createUpload(grant, fileSet({ "main.tf": text, "prod.tfvars": 'stage = "prod"' }));
      return (await db().gitConnection.update({ where, data: { uploadId: upload.id } })).uploadId;
    }
    await expect(promoteTo(admin, prod)).rejects.toThrow("has not been fetched");
    await branchHas(main(9));
    await expect(promoteTo(admin, prod)).rejects.toThrow(`differs from what ${staging} runs in main.tf.`);
    const uploadId = await branchHas(main());
    const run = await planned(promoteTo(admin, prod));
    expect(await stored(run)).toMatchObject({ uploadId, planOnly: false });
    expect(valuesOf(run)).toMatchObject({ tag: "1 from the promotion", stage: "prod from prod.tfvars" });
    await db().gitConnection.delete({ where });
  });

  test("who may see only prod learns the verdict and nothing else of staging, and cannot promote", async () => {
    const [outsider, viewer] = [await person("planner"), await person("planner")];
    await limit(staging, [[viewer, "viewer"]]);
    await expect(promoteTo(viewer, prod)).rejects.toThrow(`you need the planner role in ${staging} too`);
    await expect(promoteTo(outsider, prod)).rejects.toThrow("you need the planner role in the workspace before too");
    await expect(promoteTo({ ...admin, token: { name: "ci", role: "viewer" } }, prod)).rejects.toThrow("planner role");

    const run = await planned(promoteTo(admin, prod));
    const grant = await may("run.read", run, outsider);
    expect(await verdictOf(run, outsider)).toMatch(/^Applied in the previous workspace for /);
    expect(await promotedFrom(await may("run.read", run, viewer))).toMatchObject({
      workspace: staging,
      run: { number: 1 },
    });
    const reader = await authorize(outsider, "server.read", {});
    const comparison = await compareProject(reader, id);
    expect(comparison.columns.map(({ name }) => name)).toEqual([prod]);
    const seen = [await viewRun(outsider, run), await promotedFrom(grant), comparison, await projectRows(reader, 1)];
    expect(JSON.stringify(seen)).not.toContain(`"${staging}"`);
    expect((await planAgain(await may("run.plan-again", run, outsider))).kind).toBe("promotion");

    const other = await planned(queueRun(outsider, prod, { "main.tf": main() }, given({ tag: "guess" })));
    expect(await verdictOf(other, outsider)).toBe("Never ran in the previous workspace");
    await limit(prod);
    await expect(compareProject(reader, id)).rejects.toThrow("There is no such project.");
  });
});

test("any run in prod says how its release has fared in staging", async () => {
  const { id, staging, prod } = await newProject(admin);
  const plan = (release, tag) =>
    planned(queueRun(admin, prod, { "main.tf": main(release) }, given({ tag, stage: "prod" })));
  const run = await plan(1, "1");
  expect(await verdictOf(run)).toBe("Never ran in staging");

  const workspaceId = (await rowOf(staging)).id;
  const hoursAgo = (hours) => new Date(Date.now() - hours * 3600_000 - 1000);
  const date = (serial, data) => db().stateVersion.updateMany({ where: { workspaceId, serial }, data });
  await ship(staging, { "main.tf": main(1) }, given({ tag: "1" }));
  // A change to one of staging's own variables does not start the clock again.
  await ship(staging, { "main.tf": main(1) }, given({ tag: "1", stage: "other" }));
  await date(1, { createdAt: hoursAgo(5) });
  expect(await verdictOf(run)).toBe("Applied in staging for 5 h, with no containers to watch");
  expect(await verdictOf(await plan(1, "2"))).toBe("Never ran in staging, which has other promoted variables");

  const { id: hostId } = await db().host.findFirstOrThrow();
  await db().host.updateMany({ data: { seenAt: new Date() } });
  const workload = { key: "docker_container.app", dockerId: "1", isService: false, duty: "serve", hidesPorts: false };
  await db().workload.create({ data: { ...workload, workspaceId, hostId, outdated: false } });
  for (const [data, verdict] of [
    [{}, "Healthy in staging for 5 h"],
    [{ problem: "crash-loop" }, "Runs in staging, which has a problem now"],
    [{ problem: null, since: hoursAgo(2) }, "Healthy in staging for 2 h"],
    [{ unreadable: true }, "Applied in staging, but its health there is not known"],
    [{ unreadable: false }, "Healthy in staging for 2 h"],
  ]) {
    await db().workload.updateMany({ where: { workspaceId }, data });
    expect(await verdictOf(run)).toBe(verdict);
  }

  const image = { name: "shop:1", id: "sha256:1", digest: "sha256:a" };
  await db().resourceRevision.create({
    data: { workspaceId, key: "docker_image.shop", recordHash: "", fromSerial: 1, image },
  });
  for (const [wanted, verdict] of [
    [{ digest: "sha256:b" }, "Never ran in staging, which has other images"],
    [{}, expect.stringMatching(/^Not known to have run in staging/)],
    [{ id: "sha256:other-platform", digest: "sha256:a" }, "Healthy in staging for 2 h"],
  ]) {
    const artifacts = { images: [{ name: "shop:1", isNeeded: true, ...wanted }] };
    await db().run.update({ where: { id: run.id }, data: { artifacts } });
    expect(await verdictOf(run)).toEqual(verdict);
  }
  await db().run.update({ where: { id: run.id }, data: { artifacts: { images: [] } } });
  await db().resourceRevision.deleteMany({ where: { workspaceId, key: "docker_image.shop" } });

  const next = await ship(staging, { "main.tf": main(2) }, given({ tag: "2" }));
  await date(3, { createdAt: hoursAgo(1) });
  expect(await verdictOf(run)).toBe("Was healthy in staging for 4 h, until 1 h ago");
  await date(2, { stayedHealthy: false });
  expect(await verdictOf(run)).toBe("Ran in staging, and did not stay healthy");

  // After an undo, staging runs the release before, and that is what is promoted.
  const undo = (isWhole) =>
    db().run.update({ where: { id: next.id }, data: { status: "failed", undo: { isWhole, objects: [] } } });
  await undo(false);
  await expect(promoteTo(admin, prod)).rejects.toThrow("No run's files describe all");
  await undo(true);
  expect(await verdictOf(await plan(2, "2"))).toBe("Failed in staging");
  expect(valuesOf(await planned(promoteTo(admin, prod))).tag).toBe("1 from the promotion");

  await ship(prod, { "main.tf": main(5), "extra.txt": "" }, given({ tag: "5", key: "prod-key" }));
  const { variables, files } = await compareProject(await authorize(admin, "server.read", {}), id);
  expect(variables.map(({ key, cells }) => [key, ...cells.map(({ text }) => text)])).toEqual([
    ["stage", "other", "none"],
    ["tag", "1", "5"],
  ]);
  expect(files.map(({ key, cells }) => [key, ...cells])).toEqual([
    ["extra.txt", undefined, 0],
    ["main.tf", 0, 1],
  ]);
});

test("a rule can hold a new release until it has been healthy in staging for long enough", async () => {
  const { id, staging, prod } = await newProject(admin);
  const rule = { scope: `project:${id}`, levels: { tried_first: "block" }, healthyMinutes: "30" };
  await ship(prod, { "main.tf": main(1) });
  await setLevels(await authorize(admin, "server.policies", {}), levelsSchema.parse(rule));
  const objectionTo = async (run) =>
    (await viewRun(admin, run)).findings.map(({ message, fix }) => `${message} ${fix}`).join();

  // Staging has no workspace before it, and a change to one of prod's own variables is no new release.
  await ship(staging, { "main.tf": main(2) });
  await ship(prod, { "main.tf": main(1) }, given({ stage: "prod" }));

  const elsewhere = { "main.tf": main(1), "x/main.tf": main(9) };
  for (const files of [elsewhere, { ...elsewhere, "main.tf": main(2) }])
    expect(await objectionTo(await planned(queueRun(admin, prod, files, { root: "x" })))).toMatch(/^Never ran/);

  const untried = await planned(queueRun(admin, prod, { "main.tf": main(3) }));
  expect(await objectionTo(untried)).toMatch(
    /^Never ran in the previous workspace\. A release must be healthy there for 30 min/,
  );
  const promotion = await planned(promoteTo(admin, prod));
  expect(await objectionTo(promotion)).toMatch(/Wait \d+ min more\.$/);
  await expect(approve(approver, promotion)).rejects.toThrow("tried_first");

  const age = async (minutes) =>
    db().stateVersion.updateMany({
      where: { workspaceId: (await rowOf(staging)).id },
      data: { createdAt: new Date(Date.now() - minutes * 60_000) },
    });
  await age(31);
  await approve(approver, promotion);
  await age(1);
  await expect(apply(approver, promotion)).rejects.toThrow("tried_first");
  await age(31);
  await takeTo("applied", approver, promoteTo(admin, prod));
  expect(
    await objectionTo(await planned(revertTo(await authorize(admin, "workspace.plan", { workspace: prod }), 1))),
  ).toBe("");
});

test("a workspace's own folder is not compared, and each workspace's releases are read once for all its runs", async () => {
  const { staging, prod } = await newProject(admin);
  const from = (root, notes) => [{ [`${root}/main.tf`]: main(), "notes.txt": notes }, { root }] as const;
  await ship(prod, ...from("prod", "old"));
  await ship(staging, ...from("staging", "new"));
  const queue = (root) => planned(queueRun(admin, prod, from(root, "new")[0], { root, ...given({ stage: root }) }));
  const runs = [await stored(await queue("prod")), await stored(await queue("other"))];

  let reads = 0;
  const counting = db().$extends({
    query: { stateVersion: { findMany: ({ args, query }) => (reads++, query(args)) } },
  });
  const reader = new RecordReader(counting);
  const states = [];
  for (const run of runs) states.push((await trackRecordOf(reader, run, await rowOf(prod))).verdict.state);
  expect([states, reads]).toEqual([["applied", "never"], 2]);
});

test("a promotion carries the digest of an image that is named by one", async () => {
  const { staging, prod } = await newProject(admin);
  await ship(staging, { "main.tf": main() });
  const attributes = redact.value(valueOf('{ name = "shop@sha256:a" }'));
  const [key, workspaceId] = ["docker_image.shop", (await rowOf(staging)).id];
  const blob = { full: "", redacted: { key, block: key, attributes }, series: key };
  const [recordHash] = await transaction((tx) => storeBlobs(tx, [blob]));
  await db().resourceRevision.create({ data: { workspaceId, key, recordHash, fromSerial: 1 } });
  expect((await stored(await promoteTo(admin, prod))).operation.images).toMatchObject([{ key, digest: "sha256:a" }]);
});

test("an admin renames, orders and deletes a project, and an outdated form saves nothing", async () => {
  const [{ id, form, staging, prod }, other, grant] = [
    await newProject(admin),
    await newProject(admin),
    await asAdmin(admin),
  ];
  const { version } = await describeSettings(grant, id);
  const save = (changes, editor = grant) => changeProject(editor, id, projectFormSchema.parse({ ...form, ...changes }));
  const columns = async () =>
    (await compareProject(await authorize(admin, "server.read", {}), id)).columns.map(({ name, next }) => [
      name,
      next?.name,
    ]);
  await expect(save({ name: other.form.name })).rejects.toThrow("There is already a project named");
  await expect(save({ workspaceIds: await idsOf(prod, other.prod) })).rejects.toThrow("is in another project");

  const middle = await newWorkspace(admin);
  await save({ name: "Renamed", workspaceIds: await idsOf(prod, middle, staging) }, { ...grant, version });
  await expect(save({}, { ...grant, version })).rejects.toThrow("The project has changed since you opened this");
  expect(await columns()).toEqual([
    [prod, middle],
    [middle, staging],
    [staging, undefined],
  ]);
  await db().workspace.update({ where: { name: middle }, data: { archived: true } });
  expect(await columns()).toEqual([
    [prod, staging],
    [staging, undefined],
  ]);

  await deleteProject(grant, id);
  expect((await rowOf(prod)).projectId).toBeNull();
  const audited = await db().auditEntry.findMany({ orderBy: { id: "desc" }, take: 2 });
  expect(audited.map(({ action }) => action)).toEqual(["project.delete", "project.change"]);
});
