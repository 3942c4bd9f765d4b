import { expect, onTestFinished, test, vi } from "vitest";
import { db, transaction } from "@/lib/server/database/client";
import { log } from "@/lib/server/log";
import { enqueue } from "@/lib/server/queue/jobs";
import { withDatabase } from "@/lib/server/testing";
import { serveJobs } from "./queue";

withDatabase();

// Vitest fails a run that has an unhandled rejection, as Node would end the worker.
test("a worker goes on when graphile-worker cannot strike a job off", async () => {
  await db().$executeRaw`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`;
  await db().$executeRaw`
    CREATE TRIGGER refuse BEFORE DELETE ON graphile_worker._private_jobs FOR EACH ROW EXECUTE FUNCTION refuse()`;
  const errors = vi.spyOn(log(), "error").mockReturnValue();
  const work = vi.fn(({ lease }) => db().queuedJob.delete({ where: { id: lease.id } }));
  const shutdown = new AbortController();
  const serving = serveJobs({ updates: { slots: 1, perLane: () => 1, attempts: 1, work } }, shutdown.signal);
  onTestFinished(() => (shutdown.abort(), serving));
  const queue = () => transaction((tx) => enqueue(tx, { kind: "updates", lane: "" }));

  await queue();
  await expect.poll(() => JSON.stringify(errors.mock.calls), { timeout: 60_000 }).toContain("Failed to complete");
  await queue();
  await expect.poll(() => work.mock.calls, { timeout: 60_000 }).toHaveLength(2);
});
