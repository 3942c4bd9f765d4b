import { z } from "zod";
import { authorize, type Grant, type Target } from "@/lib/server/access/authorize";
import { requestActor } from "@/lib/server/access/identify";
import type { Permission } from "@/lib/server/access/permissions";
import { type RefusalCode, toRefusal } from "@/lib/server/errors";

const STATUS: Record<RefusalCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  outdated: 409,
  "too-large": 413,
  "rate-limited": 429,
  internal: 500,
  unavailable: 503,
};

export const errorSchema = z.object({
  error: z.object({
    code: z.enum(Object.keys(STATUS)),
    message: z.string().describe("What went wrong, in words for a person"),
  }),
});

/** Gives every route the one error shape. */
export async function respond(work: () => Promise<Response>): Promise<Response> {
  const response = await work().catch((error: unknown) => {
    const { code, message } = toRefusal(error);
    return Response.json({ error: { code, message } } satisfies z.infer<typeof errorSchema>, {
      status: STATUS[code],
      headers: code === "unauthenticated" ? { "WWW-Authenticate": "Bearer" } : {},
    });
  });
  // Compression would hold a stream's events back.
  const isStream = response.headers.get("Content-Type")?.startsWith("text/event-stream");
  response.headers.set("Cache-Control", isStream ? "no-store, no-transform" : "no-store");
  return response;
}

/** A reply that a browser saves as a file. */
export const attachment = (name: string, type: string, content: BodyInit): Response =>
  new Response(content, { headers: { "Content-Type": type, "Content-Disposition": `attachment; filename="${name}"` } });

/** Takes an API token, or a session. */
export async function authorizeRequest<P extends Permission>(
  request: Request,
  permission: P,
  target: Target<P>,
): Promise<Grant<P>> {
  return authorize(await requestActor(request.headers), permission, target);
}
