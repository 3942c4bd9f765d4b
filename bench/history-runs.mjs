// Fills a database with the runs of one large workspace, for history.bench.mjs.
import { randomBytes, randomUUID } from "node:crypto";

const RESOURCES = 1000;

/** What tells one block from another, wherever it shows. */
const tag = (index) => `svc_${String(index).padStart(4, "0")}`;

/** Run 1 makes everything, and each later one edits a block that no run has edited before. */
const editedBy = (number) => ((number - 1) * 617) % RESOURCES;

/** A block for each resource, all in one file, and small records: what a run costs besides them then weighs the most. */
function filesOf(number) {
  const edited = new Set(Array.from({ length: number - 1 }, (_, index) => editedBy(index + 2)));
  const block = (_, index) => `resource "terraform_data" "${tag(index)}" {
  input = { name = "${tag(index)}", network = local.network, image = "nginx:${edited.has(index) ? "1.27" : "1.26"}" }
}
`;
  const blocks = Array.from({ length: RESOURCES }, block);
  const content = Buffer.from(['locals {\n  network = "back"\n}\n', ...blocks].join("\n"));
  return new Map([["main.tf", { content, mode: 0o644 }]]);
}

/** Uploads, plans, approves and applies, with the worker's own code. */
export async function realRun(server, admin, workspace, number) {
  const { signal } = new AbortController();
  const work = async () =>
    server.holding(await server.claimJob({ kind: "run" }), (held) => server.workOn(held, signal));
  const planner = await server.authorize(admin, "workspace.plan", { workspace });
  const { id: uploadId } = await server.createUpload(planner, filesOf(number));
  const request = server.newRunSchema.parse({ uploadId, message: `Move ${tag(editedBy(number))} to nginx 1.27` });
  const { id: runId } = await server.createRun(planner, request);
  const may = (permission) => server.authorize(admin, permission, { runId });
  await work();
  const approver = await may("run.approve");
  await server.approveRun(approver, { digest: approver.run.digest, acceptsDataLoss: false });
  await server.applyRun(await may("run.apply"));
  await work();
  const { status, diagnostics } = (await may("run.read")).run;
  if (status !== "applied") throw new Error(`Run ${number} is ${status}: ${JSON.stringify(diagnostics)}`);
}

/**
 * Gives a function that stores a run as a copy of every row of the latest one, with another block edited. Its file, its
 * review and its record are its own, and go through the server's storage.
 */
export async function copierOfLastRun(server) {
  const db = server.db();
  const include = { upload: true, events: true, approvals: true, version: true };
  const { upload, events, approvals, version, ...run } = await db.run.findFirst({
    include,
    orderBy: { number: "desc" },
  });
  const { workspaceId } = run;
  const audited = await db.auditEntry.findMany({ where: { at: { gte: new Date(upload.createdAt - 1000) } } });
  const entries = audited.slice(audited.findLastIndex(({ action }) => action === "upload.create"));
  const revision = await db.resourceRevision.findFirst({ where: { fromSerial: version.serial } });
  const [variables, record] = await server.readFull([run.planHash, revision.recordHash]);
  const [{ changes, graph, ...review }, view] = await server.readRedacted([run.planHash, revision.recordHash]);
  const own = editedBy(run.number);

  return async (tx, number) => {
    const [runId, uploadId, at] = [randomUUID(), randomUUID(), editedBy(number)];
    const retag = (value, from = own, to = at) =>
      JSON.parse(JSON.stringify(value).replaceAll(tag(from), tag(to)).replaceAll(run.id, runId));
    const shown = {
      changes: changes.with(own, retag(changes[0], 0, own)).with(at, retag(changes[own])),
      ...retag({ drift: review.drift, outputs: review.outputs, order: review.order }),
      graph,
      causes: retag(review.causes),
    };
    const [planHash, recordHash] = await server.storeBlobs(tx, [
      { full: variables, redacted: shown, series: `${workspaceId} plan` },
      { full: retag(String(record)), redacted: retag(view) },
    ]);
    const [[path, { content, mode }]] = filesOf(number);
    const [hash] = await server.storeBlobs(tx, [{ full: content, series: `${workspaceId} file ${path}` }]);
    const manifestHash = await server.storeManifest(tx, workspaceId, [{ path, hash, mode, size: content.length }]);
    const digest = randomBytes(32).toString("hex");
    const copies = (rows) => ({ data: rows.map(({ id, ...row }) => ({ ...row, runId: row.runId && runId })) });
    const key = retag(revision.key);

    await tx.upload.createMany({ data: { ...upload, id: uploadId, manifestHash } });
    await tx.run.createMany({ data: { ...run, id: runId, number, uploadId, planHash, digest, operation: undefined } });
    await tx.runEvent.createMany(copies(events));
    await tx.approval.createMany(copies(approvals));
    await tx.auditEntry.createMany(copies(entries));
    await tx.stateVersion.createMany(copies([{ ...version, serial: number }]));
    await tx.resourceRevision.updateMany({
      where: { workspaceId, key, untilSerial: null },
      data: { untilSerial: number },
    });
    await tx.resourceRevision.createMany({
      data: { ...revision, key, recordHash, fromSerial: number, image: undefined },
    });
    await tx.workspace.updateMany({ data: { serial: number, runCount: number } });
  };
}
