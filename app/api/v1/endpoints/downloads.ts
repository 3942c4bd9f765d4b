import { z } from "zod";
import { attachment } from "@/app/api/respond";
import { endpoint } from "@/app/api/v1/endpoint";
import type { Grant } from "@/lib/server/access/authorize";
import { exportMarkdown, exportPlan, planText } from "@/lib/server/runs/export";
import { downloadFiles, downloadPatch } from "@/lib/server/uploads/downloads";

const nameOf = ({ workspace, run }: Grant<"run.read" | "run.download">): string =>
  `${workspace.name}-run-${run.number}`;

export const downloadEndpoints = [
  endpoint({
    method: "GET",
    path: "/runs/:runId/plan",
    summary: "Download a run's plan with its secrets masked, as JSON or as text",
    produces: ["application/json", "text/plain"],
    permission: "run.read",
    query: z.object({ format: z.enum(["json", "text"]).default("json") }),
    handle: async ({ grant, query }) =>
      query.format === "json"
        ? attachment(`${nameOf(grant)}.json`, "application/json", JSON.stringify(await exportPlan(grant), null, 2))
        : attachment(`${nameOf(grant)}.txt`, "text/plain; charset=utf-8", planText(await exportPlan(grant))),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId/summary",
    summary: "Get a run's summary, causes and findings as Markdown, for a pull request",
    produces: ["text/markdown"],
    permission: "run.read",
    handle: async ({ grant }) =>
      new Response(await exportMarkdown(grant), { headers: { "Content-Type": "text/markdown; charset=utf-8" } }),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId/files",
    summary: "Download a run's files as a .tar.gz, without state, variable files and sensitive defaults",
    produces: ["application/gzip"],
    permission: "run.download",
    handle: async ({ grant }) =>
      attachment(`${nameOf(grant)}.tar.gz`, "application/gzip", new Uint8Array(await downloadFiles(grant))),
  }),
  endpoint({
    method: "GET",
    path: "/runs/:runId/patch",
    summary: "Download the edits made to a run's files in the browser, as a patch",
    produces: ["text/x-diff"],
    permission: "run.download",
    handle: async ({ grant }) =>
      attachment(`${nameOf(grant)}.patch`, "text/x-diff; charset=utf-8", await downloadPatch(grant)),
  }),
];
