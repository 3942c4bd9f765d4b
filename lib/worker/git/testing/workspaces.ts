import { afterAll, beforeAll } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import { connect } from "@/lib/server/git/connections";
import { connectionFormSchema } from "@/lib/server/git/form";
import { lookNow } from "@/lib/server/git/polling";
import { branchStatus } from "@/lib/server/git/status";
import { claimJob } from "@/lib/server/queue/leases";
import { followRepository } from "@/lib/worker/git/follow";
import { holding } from "@/lib/worker/held-lease";
import { serveJobs } from "@/lib/worker/queue";
import { jobHandlers } from "@/lib/worker/worker";

/** A worker in this process that only answers questions, so that a test says when a repository is looked at. */
export function withAnswers() {
  const shutdown = new AbortController();
  let serving;
  beforeAll(() => void (serving = serveJobs({ question: jobHandlers(0).question } as never, shutdown.signal)));
  afterAll(() => (shutdown.abort(), serving));
}

export const connectTo = async (admin, workspace, form) =>
  connect(await authorize(admin, "workspace.settings", { workspace }), connectionFormSchema.parse(form));

/** Does the job of the repository at `url`, as its next poll would. */
export async function poll({ url }) {
  const { id } = await db().repository.findUniqueOrThrow({ where: { url } });
  await transaction((tx) => lookNow(tx, id));
  await holding(await claimJob({ repositoryId: id }), (held) => followRepository(held, new AbortController().signal));
}

export const statusOf = async (actor, workspace) =>
  branchStatus(await authorize(actor, "workspace.read", { workspace }));

/** Newest first. */
export const runsOf = (name) => db().run.findMany({ where: { workspace: { name } }, orderBy: { number: "desc" } });
