import { z } from "zod";
import { authorizeRequest } from "@/app/api/respond";
import { type Grant, type Target, targetSchema } from "@/lib/server/access/authorize";
import type { Permission } from "@/lib/server/access/permissions";
import { parseInput, refuse } from "@/lib/server/errors";
import { type Page, pageSchema, splitPage } from "@/lib/server/paging";
import { settings } from "@/lib/server/settings";

const MAX_JSON_BYTES = 2 * 1024 * 1024;

type Call<P extends Permission, Query, Body> = Readonly<{
  grant: Grant<P>;
  query: Query;
  body: Body;
  page: Page;
  request: Request;
}>;

type Definition<P extends Permission, Query extends z.ZodObject, Body extends z.ZodType> = Readonly<{
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** `:workspace` and `:runId` name what the permission is about. */
  path: string;
  summary: string;
  permission: P;
  /** The query string, and any other parameter in the path. */
  query?: Query;
  body?: Body;
  /** The fields of a multipart upload, for the OpenAPI document. The handler reads them. */
  form?: z.ZodObject;
  status?: number;
  /** The schema also strips the reply of any field that is not promised. */
  response?: z.ZodType;
  /** The media types of a reply that the handler makes itself. */
  produces?: readonly string[];
  /** The handler returns a page's rows, as `pageQuery` asks for them. */
  paged?: boolean;
  handle(call: Call<P, z.output<Query>, z.output<Body>>): Promise<unknown>;
}>;

export type Endpoint = Omit<Definition<Permission, z.ZodObject, z.ZodType>, "handle"> &
  Readonly<{ answer(request: Request, params: object): Promise<Response> }>;

async function readJson(request: Request): Promise<unknown> {
  const length = Number(request.headers.get("content-length") ?? (request.headers.has("transfer-encoding") ? NaN : 0));
  if (!(length <= MAX_JSON_BYTES)) refuse("too-large", "A JSON body needs a Content-Length of at most 2 MB.");
  const text = await request.text().catch(() => refuse("invalid", "The request's body was cut off."));
  try {
    return JSON.parse(text || "{}");
  } catch {
    return refuse("invalid", "The request's body is not JSON.");
  }
}

export function nextLink(request: Request, parameter: string, value: number): Record<string, string> {
  const { pathname, searchParams } = new URL(request.url);
  searchParams.set(parameter, String(value));
  return { Link: `<${settings().url}${pathname}?${searchParams}>; rel="next"` };
}

export function endpoint<P extends Permission, Query extends z.ZodObject, Body extends z.ZodType>({
  handle,
  ...definition
}: Definition<P, Query, Body>): Endpoint {
  const { permission, status = 200, response, paged } = definition;
  return {
    ...definition,
    async answer(request, params) {
      const grant = await authorizeRequest(request, permission, parseInput(targetSchema, params) as Target<P>);
      const parameters = { ...Object.fromEntries(new URL(request.url).searchParams), ...params };
      const { page } = parseInput(z.object({ page: pageSchema }), parameters);
      const query = (definition.query && parseInput(definition.query, parameters)) as z.output<Query>;
      const body = (definition.body && parseInput(definition.body, await readJson(request))) as z.output<Body>;

      const result = await handle({ grant, query, body, page, request });
      if (result instanceof Response) return result;
      if (!response) return new Response(null, { status });
      if (!paged) return Response.json(response.parse(result), { status });
      const { rows, hasMore } = splitPage(result as unknown[]);
      return Response.json(response.parse(rows), { headers: hasMore ? nextLink(request, "page", page + 1) : {} });
    },
  };
}
