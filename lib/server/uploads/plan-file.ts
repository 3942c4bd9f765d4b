import { z } from "zod";
import { type PlanJson, planJsonSchema } from "@/lib/review/external-plans/plan-json";
import { refuse } from "@/lib/server/errors";
import { isJsonObject, type Json, type JsonObject, parseJson } from "@/lib/values/json";
import { textOfPlan } from "./rules";

// No message here quotes the file, which is full of secrets.

const HOW = 'Make one with "terraform plan -out=tfplan" and then "terraform show -json tfplan > plan.json".';

const MAX_VALUES = 2_000_000;
const [COMMA, BRACKET] = Buffer.from(",[");

const NOT_JSON: readonly (readonly [pattern: RegExp, what: string])[] = [
  [/^\s*$/, "is empty"],
  [/^PK\x03\x04[^]*tfplan/, "is a binary plan file, which only Terraform can read"],
  [/^PK\x03\x04|^\x1f\ufffd/, "is an archive"],
  [/^\s*\{\s*"@level"/, 'is the log that "plan -json" prints, which has no values'],
  [/^\s*\[command\]/, "starts with a line from the wrapper of setup-terraform (set terraform_wrapper: false)"],
  [/will perform the following actions|No changes\./, 'is a plan as text, from "plan" or from "show" without -json'],
  [/^(resource|terraform|provider|variable|module)\b.*\{/m, "is a configuration file"],
  [/^\s*\{/, "is JSON that is cut off, or has other output mixed in"],
];

const OTHER_JSON: readonly (readonly [keys: readonly string[], what: string])[] = [
  [["lineage", "serial"], "is a state file"],
  [["encrypted_data"], "is a state or a plan that OpenTofu has encrypted"],
  [["@level"], 'is the log that "plan -json" prints, which has no values'],
  [["format_version", "values"], 'is a state, which "show -json" prints when it is given no plan file'],
  [["format_version", "provider_schemas"], 'is the output of "providers schema -json"'],
  [["format_version", "valid"], 'is the output of "validate -json"'],
  [["workspace", "run", "digest"], "is a masked plan that Plandock exported"],
  [["resource"], "is a configuration file"],
];

function describeJson(json: JsonObject): string | undefined {
  const has = (key: string): boolean => Object.hasOwn(json, key);
  if (has("format_version") && (has("planned_values") || has("resource_changes"))) return undefined;
  if (has("format_version") && Object.keys(json).length === 1)
    return 'is an empty state, which "show -json" prints when it is given no plan file';
  return OTHER_JSON.find(([keys]) => keys.every(has))?.[1] ?? "is JSON of some other kind";
}

/** A plan's JSON, or what the file is instead, in words that follow its name. */
export function recognise(content: Buffer): JsonObject | string {
  const text = textOfPlan(content);
  try {
    const json: Json = parseJson(text);
    return isJsonObject(json) ? (describeJson(json) ?? json) : "is JSON of some other kind";
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return NOT_JSON.find(([pattern]) => pattern.test(text))?.[1] ?? "is not JSON";
  }
}

/** Within a major version the format only gains fields. Before 0.2 it did not say which values are secret. */
function checkVersion(name: string, { format_version: version }: JsonObject): void {
  if (typeof version !== "string" || !/^\d{1,4}\.\d{1,4}$/.test(version))
    refuse("invalid", `${name} has a format_version that is no version. ${HOW}`);
  if (parseInt(version) > 1)
    refuse(
      "invalid",
      `${name} is a plan in format ${version}, which is newer than the 1.x that this Plandock reads. Upgrade Plandock.`,
    );
  if (Number(version) < 0.2)
    refuse(
      "invalid",
      `${name} is a plan in format ${version}, which may not mark its secrets. Make it with Terraform 1.1 or later.`,
    );
}

/** The web process holds a plan while it masks it, and tiny values take far more memory than their text. */
function hasTooManyValues(content: Buffer): boolean {
  let count = 0;
  for (let at = 0; at < content.length; at++) if (content[at] === COMMA || content[at] === BRACKET) count++;
  return count > MAX_VALUES;
}

export function readPlanJson(name: string, content: Buffer): PlanJson {
  if (hasTooManyValues(content))
    refuse("too-large", `${name} holds over two million values. Plan a part with -target.`);
  const json = recognise(content);
  if (typeof json === "string") refuse("invalid", `${name} ${json}. An import takes the JSON of a saved plan. ${HOW}`);
  checkVersion(name, json);
  const { data, error } = planJsonSchema.safeParse(json);
  return (
    data ??
    refuse(
      "invalid",
      `${name} is not as Terraform writes a plan: see its ${z.core.toDotPath(error.issues[0].path)}. ${HOW}`,
    )
  );
}
