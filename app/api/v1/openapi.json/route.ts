import { openApiDocument } from "@/app/api/v1/openapi";
import { settings } from "@/lib/server/settings";

/** It needs no token: it is the same on every server, and tools fetch it without one. */
export const GET = (): Response => Response.json(openApiDocument(settings().url));
