// The forges' published descriptions of their APIs. GitLab's is in no package, so GITLAB_OPENAPI names a copy.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { remember } from "@/lib/collections/maps";

const { GITLAB_OPENAPI } = process.env;
const descriptions = {
  github: JSON.parse(readFileSync("node_modules/@octokit/openapi/generated/api.github.com.json", "utf8")),
  gitlab: GITLAB_OPENAPI && parse(readFileSync(GITLAB_OPENAPI, "utf8")),
};

function resolved(description, node) {
  if (Array.isArray(node)) return node.map((item) => resolved(description, item));
  if (!node || typeof node !== "object") return node;
  if (node.$ref)
    return resolved(
      description,
      node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], description),
    );
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, resolved(description, value)]));
}

const zodOf = (schema) => z.fromJSONSchema(schema, { defaultTarget: "openapi-3.0" });

/** The least that a schema allows, with the given fields laid over it. */
function filled(schema, given) {
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  const [first] = schema.oneOf ?? schema.anyOf ?? [];
  if (first) return filled(first, given);
  if (schema.type === "object") {
    const keys = [...new Set([...(schema.required ?? []), ...Object.keys(given ?? {})])];
    const unknown = keys.find((key) => !schema.properties?.[key]);
    if (unknown) throw new Error(`${schema.title ?? "The reply"} has no ${unknown}.`);
    return Object.fromEntries(keys.map((key) => [key, filled(schema.properties[key], given?.[key])]));
  }
  const samples = {
    uri: "https://example.com/",
    "date-time": "2020-01-01T00:00:00Z",
    email: "a@example.com",
    boolean: false,
    integer: 1,
    string: "x",
  };
  return given ?? schema.enum?.[0] ?? samples[schema.format] ?? samples[schema.type];
}

/** Where GitLab's description and its manual differ: in the former, no field is null, and an access level is text. */
const asGitLabDescribes = (fields) =>
  JSON.parse(JSON.stringify(fields, (key, value) => (key === "access_level" ? String(value) : (value ?? undefined))));

const operations = new Map();

/** Both of its functions throw on what the description does not allow. Undefined if there is no description. */
export function operationAt(route, kind = "github") {
  const description = descriptions[kind];
  // GitLab describes a new commit only as its proxy passes it on, and not as the JSON that its manual asks for.
  if (!description || route === "POST /projects/{id}/repository/commits") return undefined;
  const [method, path] = route.replace(" ", kind === "gitlab" ? " /api/v4" : " ").split(" ");
  const {
    parameters = [],
    requestBody,
    responses,
  } = remember(operations, `${method} ${path}`, () =>
    resolved(description, description.paths[path][method.toLowerCase()]),
  );
  return {
    checkRequest(query, body) {
      for (const [name, text] of Object.entries(query)) {
        const parameter = parameters.find((one) => one.in === "query" && one.name === name);
        if (!parameter) throw new Error(`${route} takes no ${name}.`);
        zodOf(parameter.schema).parse(parameter.schema.type === "integer" ? Number(text) : text);
      }
      const schema = requestBody?.content["application/json"].schema;
      (schema ? zodOf({ ...schema, additionalProperties: false }) : z.undefined()).parse(body);
    },
    reply(status, fields) {
      const { schema } = responses[status].content["application/json"];
      const body = filled(schema, kind === "gitlab" ? asGitLabDescribes(fields) : fields);
      zodOf(schema).parse(body);
      return body;
    },
  };
}
