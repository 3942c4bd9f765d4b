import * as z from "zod/mini";
import { type Json, isJsonObject } from "@/lib/values/json";

/** Terraform's state file, as far as Plandock reads it. The schema is built on first use. */
export const stateFile = z.lazy(() => {
  const json = z.custom<Json>((value) => value !== undefined);
  const key = z.union([z.string(), z.number()]);
  const status = z.enum(["pass", "fail", "error", "unknown"]);
  const names = z.nullish(z.array(z.string()));

  const instance = z.object({
    index_key: z.optional(key),
    status: z.optional(z.string()),
    deposed: z.optional(z.string()),
    // OpenTofu puts it here, and not in the resource, for a provider with for_each.
    provider: z.optional(z.string()),
    schema_version: z._default(z.number(), 0),
    attributes: z.optional(z.custom<Json>((value) => isJsonObject(value as Json))),
    attributes_flat: z.optional(z.record(z.string(), z.string())),
    sensitive_attributes: z.nullish(
      z.array(z.array(z.object({ value: z.union([z.string(), z.object({ value: key })]) }))),
    ),
    private: z.optional(z.string()),
    dependencies: names,
    create_before_destroy: z.optional(z.boolean()),
  });

  const resource = z.object({
    module: z.optional(z.string()),
    mode: z.enum(["managed", "data"]),
    type: z.string(),
    name: z.string(),
    provider: z.optional(z.string()),
    instances: z.array(
      instance.check(z.refine((one) => one.attributes ?? one.attributes_flat, { path: ["attributes"] })),
    ),
  });

  const output = z.object({ value: json, type: json, sensitive: z.optional(z.boolean()) });

  const checkResult = z.object({
    object_kind: z.enum(["resource", "output", "check", "var"]),
    config_addr: z.string(),
    status,
    objects: z.nullish(z.array(z.object({ object_addr: z.string(), status, failure_messages: names }))),
  });

  return z.object({
    version: z.literal(4),
    serial: z.int(),
    lineage: z.string(),
    // As pairs, because zod drops a key named __proto__ from a record.
    outputs: z.pipe(
      z.transform((outputs) => Object.entries(outputs ?? {})),
      z.array(z.tuple([z.string(), output])),
    ),
    resources: z._default(z.array(resource), []),
    check_results: z.nullish(z.array(checkResult)),
  });
});

export type StateFile = z.infer<typeof stateFile>;
