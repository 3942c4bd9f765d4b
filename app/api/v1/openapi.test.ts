import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { endpoints } from "./endpoints/all";
import { openApiDocument } from "./openapi";

const document = JSON.parse(JSON.stringify(openApiDocument("https://plandock.example.com")));

test("the document is valid OpenAPI 3.1, with every endpoint", async () => {
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(Object.values(document.paths).flatMap(Object.keys)).toHaveLength(endpoints.length);
});

test("it has what the schemas say of parameters and bodies", () => {
  const { parameters, requestBody } = document.paths["/workspaces/{workspace}/variables/{name}"].put;
  expect(parameters).toMatchObject([
    { name: "workspace", in: "path" },
    { name: "name", in: "path" },
  ]);
  expect(requestBody.content["application/json"].schema).toMatchObject({
    required: ["value"],
    additionalProperties: false,
  });
  const { get, post } = document.paths["/workspaces/{workspace}/runs"];
  expect(get.parameters[1]).toMatchObject({ name: "page", in: "query", required: false });
  expect(post.requestBody.content["multipart/form-data"].schema).toMatchObject({
    properties: { var: { type: "array" }, files: { type: "array" }, plan: { format: "binary" } },
  });
});
