import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { errorSchema } from "@/app/api/respond";
import { permissions } from "@/lib/server/access/permissions";
import { pageSchema } from "@/lib/server/paging";
import type { Endpoint } from "./endpoint";
import { endpoints } from "./endpoints/all";

const PARAMETER = /:(\w+)/g;

const files = z
  .array(z.file())
  .optional()
  .describe("Each file with its relative path as its file name, or one zip or tar archive");

/** A reply is described by its input side too, which leaves it open to new fields. */
function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}

const json = (schema: z.ZodType): object => ({ "application/json": { schema: jsonSchema(schema) } });

function parameters({ path, query, paged }: Endpoint): object[] {
  const inPath = Array.from(path.matchAll(PARAMETER), ([, name]) => name);
  const shape = {
    ...Object.fromEntries(inPath.map((name) => [name, z.string()])),
    ...query?.shape,
    ...(paged && { page: pageSchema }),
  };
  const { properties = {}, required = [] } = jsonSchema(z.object(shape));
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: inPath.includes(name) ? "path" : "query",
    required: inPath.includes(name) || required.includes(name),
    schema,
  }));
}

function requestBody({ body, form }: Endpoint): object | undefined {
  if (form)
    return { required: true, content: { "multipart/form-data": { schema: jsonSchema(form.extend({ files })) } } };
  return body && { required: !body.safeParse({}).success, content: json(body) };
}

function operation(endpoint: Endpoint): object {
  const { summary, permission, status = 200, response, produces = [], paged } = endpoint;
  return {
    summary,
    description: `Takes the ${permissions[permission].role} role.`,
    parameters: parameters(endpoint),
    requestBody: requestBody(endpoint),
    responses: {
      [status]: {
        description: STATUS_CODES[status],
        headers: paged && { Link: { description: "The next page, if there is one", schema: { type: "string" } } },
        content: { ...Object.fromEntries(produces.map((type) => [type, {}])), ...(response && json(response)) },
      },
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

export function openApiDocument(url: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpoints) {
    (paths[endpoint.path.replace(PARAMETER, "{$1}")] ??= {})[endpoint.method.toLowerCase()] = operation(endpoint);
  }
  return {
    openapi: "3.1.0",
    info: { title: "Plandock", version: "1" },
    servers: [{ url: `${url}/api/v1` }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Error: { description: "A refusal or a fault", content: json(errorSchema) } },
    },
  };
}
