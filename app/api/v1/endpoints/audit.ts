import { Readable } from "node:stream";
import { z } from "zod";
import { attachment } from "@/app/api/respond";
import { endpoint } from "@/app/api/v1/endpoint";
import { auditFilterSchema, exportAudit } from "@/lib/server/audit/log";

const MEDIA_TYPES = { json: "application/json", csv: "text/csv" };

export const auditEndpoint = endpoint({
  method: "GET",
  path: "/audit",
  summary: "Export the audit log, oldest first",
  permission: "server.audit",
  query: auditFilterSchema.extend({ format: z.enum(["json", "csv"]).default("json") }),
  produces: Object.values(MEDIA_TYPES),
  async handle({ grant, query: { format, ...filter } }) {
    const text = Readable.from(await exportAudit(grant, filter, format), { objectMode: false });
    const type = `${MEDIA_TYPES[format]}; charset=utf-8`;
    return attachment(`plandock-audit.${format}`, type, Readable.toWeb(text) as ReadableStream);
  },
});
