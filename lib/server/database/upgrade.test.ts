import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { beforeAll, expect, inject, test, vi } from "vitest";
import { createDatabase } from "@/e2e/lab/postgres.mjs";
import { listAudit } from "@/lib/server/audit/log";
import { readGate } from "@/lib/server/gate/gate";
import { claimJob } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { withDatabase } from "@/lib/server/testing";
import { databaseFile, db } from "./client";
import { migrate } from "./migrate";
import { withPostgres } from "./postgres";

// Rows as release 0.1.0 wrote them, put in a database of that version, which each dialect's own SQL then upgrades.

const data = withDatabase();
const statements = [];
let ticks = 0;

const now = () => new Date(Date.UTC(2026, 0, 1) + ++ticks * 1000).toISOString().replace("Z", "+00:00");
const NO_BYTES = Symbol();
function literal(value) {
  if (value === NO_BYTES) return inject("postgres") ? "''" : "X''";
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
}
const insert = (table, row) =>
  statements.push(
    `INSERT INTO "${table}" (${Object.keys(row).map((name) => `"${name}"`)}) VALUES (${Object.values(row).map(literal)})`,
  );
const email = (userId) => `${userId}@example.com`;
const log = (action, row) => insert("AuditEntry", { at: now(), actor: email("admin"), action, detail: "", ...row });

const addWorkspace = (id, row = {}) =>
  insert("Workspace", { id, name: id, approvalRule: "{}", lineage: id, hostId: "one", revision: 5, ...row });

function addRun(workspaceId, number, files, row = {}) {
  const id = `${workspaceId}-${number}`;
  const lists = ["varFiles", "sensitiveNames", "authorIds", "findings", "variableOrigins", "diagnostics", "approvedBy"];
  insert("Upload", { id, manifestHash: files, authorIds: "[]", workspaceId });
  insert("Run", {
    ...Object.fromEntries(lists.map((name) => [name, "[]"])),
    ...{ id, number, workspaceId, uploadId: id, createdById: "admin", createdAt: now(), updatedAt: now() },
    ...{
      status: "planned",
      message: "",
      root: ".",
      sealedVariables: NO_BYTES,
      options: "{}",
      digest: id,
      planHash: id,
    },
    ...row,
  });
  return id;
}

/** On the run that it was made on, and a copy on each of the others. */
function request(userId, objection, ...runIds) {
  const createdAt = now();
  for (const runId of runIds) insert("Verdict", { runId, userId, digest: runIds[0], objection, createdAt });
}

function approval(userId, runId) {
  insert("Verdict", { runId, userId, digest: runId, createdAt: now() });
  log("run.approved", { actor: email(userId), runId, detail: `plan ${runId}` });
}

function writeRequests() {
  addWorkspace("open");
  const [first, twin] = [addRun("open", 1, "bad", { status: "stale" }), addRun("open", 2, "bad")];
  request("ana", "It's wrong", first, addRun("open", 3, "edited", { basedOnId: first }));
  approval("bo", twin);
  addRun("open", 4, "other");

  addWorkspace("approved");
  request("ana", "No", addRun("approved", 1, "bad", { status: "stale" }));
  approval("ana", addRun("approved", 2, "bad"));

  addWorkspace("mended");
  const bad = addRun("mended", 1, "bad", { status: "stale" });
  request("ana", "No", bad);
  approval("ana", addRun("mended", 2, "good", { basedOnId: bad }));
  addRun("mended", 3, "bad");

  addWorkspace("dismissed");
  const old = addRun("dismissed", 1, "bad", { status: "stale" });
  const runId = addRun("dismissed", 2, "edited", { basedOnId: old });
  request("ana", "No", old);
  request("bo", "Nor I", old, runId);
  log("run.dismissed", { runId, detail: `plan ${runId}: ${email("ana")}'s request: No` });

  addWorkspace("replaced");
  request("ana", "First", addRun("replaced", 1, "bad", { status: "stale" }));
  request("ana", "Second", addRun("replaced", 2, "bad"));
}

function writeRenames() {
  addWorkspace("was-shop", { name: "store" });
  addWorkspace("new-shop", { name: "shop" });
  log("workspace.lock", { workspace: "shop", detail: "first name" });
  log("workspace.rename", { workspace: "shop", detail: "to market" });
  log("workspace.lock", { workspace: "market", detail: "second name" });
  log("workspace.create", { workspace: "shop", detail: "another" });
  log("workspace.rename", { workspace: "market", detail: "to store" });
  log("workspace.lock", { workspace: "store", detail: "third name" });
}

function writeHosts() {
  for (const id of ["stayed", "moved", "guest"]) {
    addWorkspace(id);
    addRun(id, 1, "files", { status: "applied", revision: 1 });
  }
  log("workspace.host", { workspace: "moved", detail: "one" });
  addRun("moved", 2, "files", { status: "applied", revision: 2 });
  insert("_guests", { A: "two", B: "guest" });
}

function writeObjects() {
  addWorkspace("objects");
  for (const [key, objectId] of Object.entries({ a: "docker_container 1f", b: "docker_volume secret" }))
    insert("ResourceRevision", { workspaceId: "objects", key, objectId, fromSerial: 1, recordHash: key });
}

function writeKinds() {
  addWorkspace("kinds");
  const [normal, destroy] = ['{"mode":"normal"}', '{"mode":"destroy"}'];
  addRun("kinds", 1, "files", { options: normal });
  addRun("kinds", 2, "files", { options: destroy });
  addRun("kinds", 3, "files", { options: destroy, operation: '{"kind":"revert","serial":1}' });
  addRun("kinds", 4, "files", { operation: '{"kind":"move-in","path":"terraform.tfstate"}' });
  addRun("kinds", 5, "files", { operation: '{"kind":"move","address":"a.b","to":"a.c"}' });
  addRun("kinds", 6, "files", { operation: '{"kind":"forget","address":"a.b"}' });
  addRun("kinds", 7, "files", { importedFrom: "OpenTofu 1.10.0", importHash: "masked" });
  addRun("kinds", 8, "files", { uploadId: "kinds-2" });
  log("run.create", { runId: "kinds-1", token: "ci" });
  log("run.create", { runId: "kinds-2" });
  log("run.apply", { runId: "kinds-2", token: "ci" });
  log("run.import", { runId: "kinds-7", token: "ci" });
  log("run.create", { runId: "kinds-8", token: "ci" });
}

function writeWork() {
  addWorkspace("work", { serial: 1 });
  addRun("work", 1, "files", { status: "queued" });
  addRun("work", 2, "files", { status: "applying" });
  addRun("work", 3, "files", { status: "applying", leaseId: "held", leaseExpiresAt: now(), takeovers: 1 });
  addRun("work", 4, "files", { status: "discarded", leaseId: "held", leaseExpiresAt: now() });
  insert("DriftCheck", { workspaceId: "work", everyMinutes: 60, dueAt: now(), announced: "[]" });
  insert("DriftCheck", { workspaceId: "open", announced: "[]" });
  insert("Webhook", { id: "hook", name: "hook", format: "json", sealedTarget: NO_BYTES });
  for (const [id, dueAt] of Object.entries({ due: now(), later: "2999-01-01T00:00:00.000+00:00" }))
    insert("Delivery", { id, dueAt, webhookId: "hook", attempts: 2, message: '{"type":"test"}' });
}

beforeAll(async () => {
  for (const id of ["admin", "ana", "bo"])
    insert("User", { id, name: id, email: email(id), role: "admin", updatedAt: now() });
  for (const id of ["one", "two"])
    insert("Host", {
      id,
      name: id,
      address: `tcp://${id}`,
      aliases: "[]",
      sealedCredentials: NO_BYTES,
      createdAt: now(),
    });
  writeRequests();
  writeRenames();
  writeHosts();
  writeObjects();
  writeKinds();
  writeWork();

  await db().$disconnect();
  globalThis.plandockSingletons.delete("database");
  const release = join(data, "0.1.0");
  mkdirSync(release);
  cpSync("prisma/migrations", join(release, "prisma/migrations"), {
    recursive: true,
    filter: (path) => !path.endsWith(".sql") || path.endsWith("0001-initial.sql"),
  });
  vi.stubEnv("PLANDOCK_DATA", release).stubEnv("PLANDOCK_HOME", release);
  if (inject("postgres")) vi.stubEnv("DATABASE_URL", await createDatabase(inject("postgres")));
  await migrate();
  const [{ databaseUrl }, sql] = [settings(), statements.join(";\n")];
  if (databaseUrl) await withPostgres(databaseUrl, (client) => client.query(sql));
  else new Database(databaseFile()).exec(sql).close();
  vi.stubEnv("PLANDOCK_HOME", "");
  await migrate();
}, 60_000);

test.each([
  ["is open holds once for a run that had a copy", "open-3", ["It's wrong"]],
  ["is open holds for a run of the same files that had no copy", "open-2", ["It's wrong"]],
  ["is open does not hold for other files", "open-4", []],
  ["its maker lifted by approving stays lifted", "approved-2", []],
  ["an edit met does not hold for the edit", "mended-2", []],
  ["an edit met still holds for the old files", "mended-3", ["No"]],
  ["was dismissed stays so, and another's stays open", "dismissed-2", ["Nor I"]],
  ["a newer one replaced does not come back", "replaced-2", ["Second"]],
])("a request for changes that %s", async (_what, runId, reasons) => {
  expect((await readGate(db(), runId)).ballot.objections.map(({ reason }) => reason)).toEqual(reasons);
});

test("an approval stays one, and a request does not become one", async () => {
  expect((await readGate(db(), "open-2")).ballot.approvals).toMatchObject([{ userId: "bo", digest: "open-2" }]);
  expect((await readGate(db(), "open-3")).ballot.approvals).toEqual([]);
});

test.each([
  ["store", ["third name", "to store", "second name", "to market", "first name"]],
  ["shop", ["another"]],
])("the audit rows of %s are its own, under any name", async (workspace, details) => {
  expect((await listAudit(undefined, { workspace }, 1)).map(({ detail }) => detail)).toEqual(details);
});

const one = { id: "one", name: "one", address: "tcp://one", providers: [] };

test.each([
  ["whose workspace has always had one host names it", "stayed-1", [one]],
  ["from after a change of host names the new one", "moved-2", [one]],
  ["from before a change of host names none", "moved-1", null],
  ["that could have used a second host names none", "guest-1", null],
])("a run %s", async (_what, id, hosts) => {
  expect((await db().run.findUniqueOrThrow({ where: { id } })).hosts).toEqual(hosts);
});

test("a volume's name leaves the unencrypted column, and other ids stay", async () => {
  const revisions = await db().resourceRevision.findMany({ orderBy: { key: "asc" } });
  expect(revisions.map(({ objectId }) => objectId)).toEqual(["docker_container 1f", "docker_volume"]);
});

test.each([
  ["a plan that a token pushed", "kinds-1", "plan", "api"],
  ["a destroy that a token only applied", "kinds-2", "destroy", "browser"],
  ["a revert to a destroy", "kinds-3", "revert", "browser"],
  ["a state that moved in", "kinds-4", "stateEdit", "browser"],
  ["a move", "kinds-5", "stateEdit", "browser"],
  ["a forgetting", "kinds-6", "stateEdit", "browser"],
  ["an external plan that a token sent", "kinds-7", "externalPlan", "api"],
  ["a token's run of a person's upload", "kinds-8", "plan", "browser"],
])("%s gets its kind, and its upload a source", async (_what, id, kind, source) => {
  const run = await db().run.findUniqueOrThrow({ where: { id }, include: { upload: true } });
  expect(run).toMatchObject({ kind, createdById: "admin", upload: { source } });
});

test("an external plan keeps its tool and its masked changes", async () => {
  const run = await db().run.findUniqueOrThrow({ where: { id: "kinds-7" } });
  expect(run).toMatchObject({ externalTool: "OpenTofu 1.10.0", externalHash: "masked" });
});

test("work that waited is claimed, and an apply that had begun counts as begun", async () => {
  expect(await claimJob({ runId: "work-1" })).toMatchObject({ attempts: 1, lane: "one", run: { status: "planning" } });
  expect(await claimJob({ runId: "work-2" })).toMatchObject({ attempts: 1, run: { status: "applying" } });
  expect(await claimJob({ kind: "drift" })).toMatchObject({ driftCheckId: "work", lane: "one" });
  expect(await claimJob({ kind: "delivery" })).toMatchObject({ id: "due", attempts: 3, message: { type: "test" } });
  expect(await claimJob({ kind: { not: "follow" } })).toBeUndefined();
  expect(await db().queuedJob.count({ where: { kind: { not: "follow" } } })).toBe(6);
  expect(await db().queuedJob.findFirst({ where: { runId: "work-3" } })).toMatchObject({
    leaseId: "held",
    attempts: 2,
  });
});

test("each host gets a follower", async () => {
  const hosts = await db().host.findMany({ include: { follower: true } });
  expect(hosts).not.toEqual([]);
  for (const { id, follower } of hosts) expect(follower).toMatchObject({ kind: "follow", lane: id, leaseId: null });
});

test("a target keeps the kinds of message that it got, and gets no new one", async () => {
  const { kinds } = await db().webhook.findFirstOrThrow();
  expect(kinds).toEqual(["run.needs-approval", "run.approved", "run.applied", "run.failed", "workspace.drifted"]);
});
