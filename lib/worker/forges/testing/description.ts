// GitHub's published description of its API.
import { readFileSync } from "node:fs";
import { z } from "zod";

const description = JSON.parse(readFileSync("node_modules/@octokit/openapi/generated/api.github.com.json", "utf8"));

function resolved(node) {
  if (Array.isArray(node)) return node.map(resolved);
  if (!node || typeof node !== "object") return node;
  if (node.$ref)
    return resolved(
      node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], description),
    );
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, resolved(value)]));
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
    if (unknown) throw new Error(`GitHub's ${schema.title} has no ${unknown}.`);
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

const operations = new Map();

/** Both of its functions throw on what the description does not allow. */
export function operationAt(route) {
  if (!operations.has(route)) {
    const [method, path] = route.split(" ");
    operations.set(route, resolved(description.paths[path][method.toLowerCase()]));
  }
  const { parameters = [], requestBody, responses } = operations.get(route);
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
      const body = filled(schema, fields);
      zodOf(schema).parse(body);
      return body;
    },
  };
}
