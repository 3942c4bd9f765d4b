import { recorded } from "@/e2e/external-plans/testing";
import { parseJson } from "@/lib/values/json";
import { planJsonSchema } from "./plan-json";

export const KEY = Buffer.from("key");

/** A plan that Terraform or OpenTofu printed, from e2e/external-plans/recorded. */
export const recordedPlan = (name) => planJsonSchema.parse(parseJson(String(recorded(`${name}.json`))));

/** A plan in Terraform's "JSON Output Format", with only the given parts. */
export const planOf = (parts) =>
  planJsonSchema.parse(parseJson(JSON.stringify({ terraform_version: "1.15.5", complete: true, ...parts })));

export const entryOf = (address, actions, change = {}) => ({
  address,
  mode: "managed",
  provider_name: "registry.terraform.io/hashicorp/aws",
  change: { actions, ...change },
});
