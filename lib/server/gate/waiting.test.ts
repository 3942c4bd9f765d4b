import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { listActivity } from "@/lib/server/history/activity";
import { needsAttention } from "@/lib/server/overview/attention";
import { workspaceRows } from "@/lib/server/overview/workspaces";
import { sweepPolicyChecks } from "@/lib/server/policies/checks";
import { listOpenRuns } from "@/lib/server/runs/listing";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { findChoices } from "@/lib/server/workspaces/choices";
import { fillSortNames, named } from "@/lib/server/workspaces/sort-names";
import { lockWorkspace } from "@/lib/server/workspaces/workspaces";
import { takeTo } from "@/lib/worker/testing";
import { requestChanges } from "./approvals";
import { countText, findWaiting, placeSchema, runsWaitingFor } from "./waiting";

/** More than the values that Prisma sends SQLite in one statement. */
const MANY = 1050;

withDatabase();
let admin, author, workspace, first, copies;

beforeAll(async () => {
  [admin, author] = [await person("admin"), await person("approver")];
  workspace = await newWorkspace(admin);
  first = await takeTo("planned", admin, queueRun(author, workspace, { "main.tf": 'output "a" { value = 1 }' }));
  const stored = await db().run.findUniqueOrThrow({ where: { id: first.id } });
  const row = Object.fromEntries(Object.entries(stored).filter(([, value]) => value !== null)) as typeof stored;
  // Three at a time are of the same millisecond, so that a page can end among them.
  copies = Array.from({ length: MANY }, (_, index) => ({
    ...row,
    id: randomUUID(),
    number: index + 2,
    createdAt: new Date(+row.createdAt + 1 + Math.floor(index / 3)),
  }));
  Object.assign(copies.at(-1), { createdById: admin.id, authorIds: [admin.id] });
  await db().run.createMany({ data: copies });
  await db().workspace.updateMany({ data: { runCount: MANY + 1 } });
  await db().workspace.createMany({
    data: copies.map(({ number }) => ({ ...named(`other-${number}`), approvalRule: {} })),
  });
  await db().workspace.update({ where: { name: "other-1000" }, data: { sortName: null } });
  await fillSortNames();
});

const everywhere = (actor) => authorize(actor, "server.read", {});

async function pagesOf(actor, most) {
  const pages = [await runsWaitingFor(await everywhere(actor))];
  while (pages.length < most && pages.at(-1).next)
    pages.push(await runsWaitingFor(await everywhere(actor), placeSchema.parse(pages.at(-1).next)));
  return pages.map(({ runs }) => runs.map(({ id }) => id));
}

test("Approvals has each run once, oldest first, and finds the one that waits for the author of all the others", async () => {
  const oldest = copies.toSorted((one, other) => one.createdAt - other.createdAt || (one.id < other.id ? -1 : 1));
  expect((await pagesOf(admin, 3)).flat()).toEqual([first, ...oldest.slice(0, 59)].map(({ id }) => id));
  expect(await pagesOf(author, 9)).toEqual([[], [], [copies.at(-1).id]]);
  const badges = [admin, author, await person("viewer")].map(async (one) =>
    countText(await findWaiting(await everywhere(one))),
  );
  expect(await Promise.all(badges)).toEqual(["20+", "1+", ""]);
  expect(countText({ ids: [], waits: new Map(), mayBeMore: true })).toBe("0+");
});

test("with over 1,000 waiting runs and workspaces, the lists, the worker's sweep and a reviewer's actions work", async () => {
  const [grant, here] = [await everywhere(admin), await authorize(admin, "workspace.read", { workspace })];
  expect((await workspaceRows(grant, {}, 1)).rows[0]).toMatchObject({
    waiting: MANY + 1,
    run: { waitsFor: "approval" },
  });
  expect((await needsAttention(grant, await findWaiting(grant))).runs.shown).toHaveLength(5);
  expect((await listOpenRuns(here, 2)).map(({ number }) => number)).toEqual([MANY + 1, MANY]);
  expect(await listActivity(here, { kind: "all", page: 2 })).toMatchObject({ hasMore: true });
  expect(await findChoices(grant, { q: "OTHER-1000" })).toMatchObject({ rows: [{ name: "other-1000" }] });
  await sweepPolicyChecks();

  await lockWorkspace(await authorize(admin, "workspace.lock", { workspace }), "Moving");
  await requestChanges(await authorize(admin, "run.approve", { runId: first.id }), {
    digest: first.digest,
    reason: "No",
  });
  expect(await db().runEvent.count({ where: { runId: copies[MANY - 2].id } })).toBe(2);
  expect((await viewRun(admin, copies[MANY - 2])).waitsFor).toBe("changes");
});
