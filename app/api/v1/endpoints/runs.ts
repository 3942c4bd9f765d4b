import { z } from "zod";
import { endpoint, nextLink } from "@/app/api/v1/endpoint";
import { eventStream } from "@/app/api/v1/event-stream";
import { readExternalPlanFields, readRunFields, runFormSchema } from "@/app/api/v1/run-form";
import { changeKinds } from "@/lib/review/diff/kinds";
import { RunKind, RunStatus } from "@/lib/server/database/generated/enums";
import { createExternalRun } from "@/lib/server/external-plans/create";
import { applyRun, cancelRun, discardRun } from "@/lib/server/runs/apply";
import { createRun } from "@/lib/server/runs/create";
import { describeOutcome } from "@/lib/server/runs/details";
import { listEvents } from "@/lib/server/runs/events";
import { listChanges } from "@/lib/server/runs/export";
import { listRuns } from "@/lib/server/runs/listing";
import { decideWatch } from "@/lib/server/runs/watch";
import { readForm } from "@/lib/server/uploads/multipart";
import { withSpool } from "@/lib/server/uploads/spool";
import { createUpload } from "@/lib/server/uploads/uploads";

const EVENTS_PER_PAGE = 1000;

const location = z.object({ file: z.string(), line: z.int() }).optional();

const cause = z.object({ attribute: z.string(), origin: z.string(), sentence: z.string(), location });

const runId = z.object({ id: z.string() });

const fetchedModule = z.object({
  address: z.string(),
  source: z.string(),
  version: z.string().optional().describe("For a module from a registry"),
  commit: z.string().optional().describe("For a module that is kept in git"),
  checksum: z.string().optional().describe("For an archive: sha256: and the hash of its bytes"),
});

const runListing = z.object({
  id: z.string(),
  workspace: z.string(),
  number: z.int(),
  kind: z.enum(RunKind),
  status: z.enum(RunStatus),
  planOnly: z.boolean().describe("It ends as previewed, and can never be approved or applied"),
  undone: z.boolean().describe("Its apply was taken back. The status is then failed"),
  partlyUndone: z.boolean().describe("It is undone, but something that should have gone back did not"),
  emergency: z
    .object({ by: z.string(), reason: z.string(), readBy: z.string().nullable() })
    .nullable()
    .describe("Set if one approver applied it alone, as an emergency rollback"),
  message: z.string(),
  commit: z.string().nullable(),
  importedFrom: z.string().nullable().describe("For a plan made elsewhere, the tool and version that made it"),
  createdBy: z.string(),
  approvedBy: z.array(z.string()).describe("Whose approvals let it through. Empty until then"),
  createdAt: z.iso.datetime(),
  prunedAt: z.iso
    .datetime()
    .nullable()
    .describe("When retention deleted its files, and all but the last of its events"),
  digest: z.string().nullable(),
  summary: z.object({ add: z.int(), change: z.int(), destroy: z.int() }).nullable(),
  findings: z.array(
    z.object({
      code: z.string(),
      rule: z.string().optional().describe("Where the code is policy"),
      severity: z.enum(["error", "danger", "warning"]),
      address: z.string(),
      message: z.string(),
      location,
      fix: z.string(),
    }),
  ),
});

const run = runListing.extend({
  blockedBy: z.array(z.string()).describe("The rules that block it while it waits, or would if it were not plan-only"),
  sentences: z.array(z.string()).describe("The plan's summary"),
  modules: z
    .array(fetchedModule.extend({ was: fetchedModule.optional().describe("What the last apply had, if it differs") }))
    .describe("The modules that the server fetched for it"),
  stage: z
    .enum(["prepare", "change", "watch", "finish", "undo"])
    .nullable()
    .describe("Null unless it is being applied"),
  undoesEditsOf: z
    .object({ id: z.string(), number: z.int() })
    .optional()
    .describe("The applied run whose edits in the browser these files do not have"),
  diagnostics: z.array(
    z.object({
      severity: z.enum(["error", "warning"]),
      code: z.string().optional(),
      summary: z.string(),
      detail: z.string(),
      address: z.string().optional(),
      location,
    }),
  ),
});

const event = z.looseObject({ id: z.int(), at: z.iso.datetime(), kind: z.string() });

export const runEndpoints = [
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/runs",
    summary: "List a workspace's runs, newest first",
    permission: "workspace.read",
    response: z.array(runListing),
    paged: true,
    handle: ({ grant, page }) => listRuns(grant, page),
  }),
  endpoint({
    method: "POST",
    path: "/workspaces/:workspace/runs",
    summary: "Upload a configuration and plan it, or import a plan made elsewhere",
    permission: "workspace.plan",
    form: runFormSchema.extend({
      plan: z
        .file()
        .optional()
        .describe("The output of `terraform show -json PLAN`, to review in place of planning. Then files is optional"),
    }),
    status: 201,
    response: runId,
    handle: ({ grant, request }) =>
      withSpool(async (spool) => {
        const { files, fields, plan } = await readForm(request, { spool });
        if (plan) return createExternalRun(grant, plan, files, readExternalPlanFields(fields));
        const wanted = readRunFields(fields);
        const upload = await createUpload(grant, files, { keepPaths: wanted.root !== undefined });
        return createRun(grant, { ...wanted, uploadId: upload.id });
      }),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId",
    summary: "Get a run",
    permission: "run.read",
    response: run,
    handle: ({ grant }) => describeOutcome(grant),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId/changes",
    summary: "List the resources that a run's plan changes, and why",
    permission: "run.read",
    response: z.array(
      z.object({ address: z.string(), kind: z.enum(changeKinds).exclude(["unchanged"]), causes: z.array(cause) }),
    ),
    handle: ({ grant }) => listChanges(grant),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId/events",
    summary: "List a run's events, or with `Accept: text/event-stream` follow them until it ends",
    permission: "run.read",
    query: z.object({
      after: z.coerce
        .number()
        .int()
        .min(0)
        .max(2 ** 31 - 1)
        .default(0)
        .describe("The id of the last event that you have"),
    }),
    response: z.array(event),
    produces: ["text/event-stream"],
    async handle({ grant, query, request }) {
      if (request.headers.get("accept")?.includes("text/event-stream"))
        return eventStream(request, grant.run.id, query.after);
      const events = await listEvents(grant, query.after, EVENTS_PER_PAGE);
      return Response.json(events, {
        headers: events.length === EVENTS_PER_PAGE ? nextLink(request, "after", events[events.length - 1].id) : {},
      });
    },
  }),
  endpoint({
    method: "POST",
    path: "/runs/:runId/apply",
    summary: "Apply an approved plan",
    permission: "run.apply",
    body: z.strictObject({
      digest: z.string().optional().describe("If given, the apply is refused unless this is the plan's digest"),
    }),
    status: 202,
    response: runId,
    handle: ({ grant, body }) => applyRun(grant, body.digest).then(() => grant.run),
  }),
  endpoint({
    method: "POST",
    path: "/runs/:runId/discard",
    summary: "Discard a run whose apply has not started",
    permission: "run.discard",
    response: runId,
    handle: ({ grant }) => discardRun(grant).then(() => grant.run),
  }),
  endpoint({
    method: "POST",
    path: "/runs/:runId/cancel",
    summary: "Stop an apply once its calls in flight have finished",
    permission: "run.cancel",
    status: 202,
    response: runId,
    handle: ({ grant }) => cancelRun(grant).then(() => grant.run),
  }),
  endpoint({
    method: "POST",
    path: "/runs/:runId/keep",
    summary: "End a run's watch, and keep its release",
    permission: "run.decide",
    status: 202,
    response: runId,
    handle: ({ grant }) => decideWatch(grant, "keep").then(() => grant.run),
  }),
  endpoint({
    method: "POST",
    path: "/runs/:runId/undo",
    summary: "End a run's watch, and undo its release",
    permission: "run.decide",
    status: 202,
    response: runId,
    handle: ({ grant }) => decideWatch(grant, "undo").then(() => grant.run),
  }),
];
