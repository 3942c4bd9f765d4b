import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, inject, vi } from "vitest";
import { createDatabase } from "@/e2e/lab/postgres.mjs";
import { authorize } from "./access/authorize";
import { storePassword } from "./accounts/users";
import { db } from "./database/client";
import { approveRun } from "./gate/approvals";
import { claimJob } from "./queue/leases";
import { applyRun } from "./runs/apply";
import { createRun, newRunSchema } from "./runs/create";
import { describeRun } from "./runs/details";
import { openData } from "./startup";
import { createUpload } from "./uploads/uploads";
import { createWorkspace } from "./workspaces/workspaces";

/** A real database of its own, for one test file: on the suite's PostgreSQL if it has one, else SQLite. */
export function withDatabase() {
  const data = mkdtempSync(join(tmpdir(), "plandock-test-"));
  vi.stubEnv("PLANDOCK_DATA", data);
  vi.stubEnv("PLANDOCK_LOG_LEVEL", "warn");
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "0");
  beforeAll(async () => {
    const server = inject("postgres");
    vi.stubEnv("DATABASE_URL", server ? await createDatabase(server) : "");
    await openData();
  }, 60_000);
  afterAll(async () => {
    await db().$disconnect();
    rmSync(data, { recursive: true });
  });
  return data;
}

let made = 0;

export async function person(role) {
  const email = `${role}-${++made}@example.com`;
  const user = await db().user.create({ data: { email, name: email, role } });
  await storePassword(db(), user.id, "no password matches this");
  return user;
}

export async function newWorkspace(admin) {
  return (await createWorkspace(await authorize(admin, "server.create-workspace", {}), `app-${++made}`)).name;
}

/** A file is its text, or `{ link }`. */
export const fileSet = (files) =>
  new Map(
    Object.entries(files).map(([path, file]) => [
      path,
      typeof file.link === "string"
        ? { content: Buffer.alloc(0), mode: 0o777, ...file }
        : { content: Buffer.from(file), mode: 0o644 },
    ]),
  );

export async function queueRun(actor, workspace, files, request = {}) {
  const grant = await authorize(actor, "workspace.plan", { workspace });
  const upload = await createUpload(grant, fileSet(files));
  return createRun(grant, newRunSchema.parse({ uploadId: upload.id, ...request }));
}

export const claimRun = (runId?) => claimJob({ kind: "run", runId });

export const viewRun = async (actor, { id }) => describeRun(await authorize(actor, "run.read", { runId: id }));

/** The run, once no worker is busy with it. */
export async function settled(actor, { id }) {
  const status = async () => (await db().run.findUniqueOrThrow({ where: { id }, select: { status: true } })).status;
  await expect.poll(status, { timeout: 170_000, interval: 100 }).not.toMatch(/queued|planning|applying/);
  return viewRun(actor, { id });
}

export const approve = async (actor, { id, digest }, { acceptsDataLoss = false } = {}) =>
  approveRun(await authorize(actor, "run.approve", { runId: id }), { digest, acceptsDataLoss, acceptsErrors: true });

export const apply = async (actor, { id }) => applyRun(await authorize(actor, "run.apply", { runId: id }));
