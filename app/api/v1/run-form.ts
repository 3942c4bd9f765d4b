import { z } from "zod";
import { snapshotScopes } from "@/lib/jobs/snapshots";
import { parseInput, refuse } from "@/lib/server/errors";
import { type NewRun, newRunSchema } from "@/lib/server/runs/create";

const list = z.array(z.string()).default([]);
const toggle = z.enum(["true", "false"]);

/** Named as Terraform's flags are. */
export const runFormSchema = z.object({
  var: list.describe("NAME=VALUE, read as -var reads it"),
  "var-file": list.describe("An uploaded file of variables, relative to the root"),
  target: list.describe("An address to limit the plan to"),
  exclude: list.describe("An address to leave out"),
  replace: list.describe("An instance to replace"),
  destroy: toggle.default("false"),
  "refresh-only": toggle.default("false"),
  refresh: toggle.default("true"),
  snapshots: z
    .enum(snapshotScopes)
    .default("erased")
    .describe(
      "Which volumes get a snapshot: those that the run erases, those of the containers that it replaces too, or none",
    ),
  "plan-only": toggle.default("false").describe("The run ends as previewed, and can never be approved or applied"),
  message: z.string().optional(),
  commit: z.string().optional().describe("The git commit that the files are from"),
  root: z.string().optional().describe("The root module's folder, as the files' paths have it"),
});

function gather(fields: URLSearchParams): Record<string, string | string[]> {
  const known = new Map(Object.entries(runFormSchema.shape));
  return Object.fromEntries(
    Array.from(new Set(fields.keys()), (name) => {
      if (name === "files") refuse("invalid", "A part named files needs a file name: its relative path.");
      if (name === "plan") refuse("invalid", "Send the plan as a file, as curl does for -F plan=@plan.json.");
      const schema =
        known.get(name) ??
        refuse("invalid", `A run has no field named ${name}. It has ${[...known.keys()].join(", ")}.`);
      const values = fields.getAll(name);
      if (schema.unwrap() instanceof z.ZodArray) return [name, values];
      return values.length === 1 ? [name, values[0]] : refuse("invalid", `The field ${name} can be given only once.`);
    }),
  );
}

function assignment(text: string): Readonly<{ name: string; text: string }> {
  // The error leaves the text out, as it may be a secret.
  const parts = /^([^=]+)=(.*)$/s.exec(text) ?? refuse("invalid", "Write each var as NAME=VALUE.");
  return { name: parts[1], text: parts[2] };
}

const EXTERNAL_PLAN_FIELDS = ["message", "commit", "root", "plan-only"];

export function readExternalPlanFields(
  fields: URLSearchParams,
): Pick<NewRun, "message" | "commit" | "root" | "planOnly"> {
  const other = [...fields.keys()].find((name) => !EXTERNAL_PLAN_FIELDS.includes(name));
  if (other)
    refuse(
      "invalid",
      `An imported plan is already made, so it takes no ${other}. It takes ${EXTERNAL_PLAN_FIELDS.join(", ")}.`,
    );
  return readRunFields(fields);
}

export function readRunFields(fields: URLSearchParams): Omit<NewRun, "uploadId"> {
  const form = parseInput(runFormSchema, gather(fields));
  const modes = (["destroy", "refresh-only"] as const).filter((mode) => form[mode] === "true");
  const refresh = form.refresh === "true";
  if (modes.length > 1) refuse("invalid", "Choose either destroy or refresh-only.");
  if (modes[0] === "refresh-only" && !refresh)
    refuse("invalid", "With refresh=false, refresh-only has nothing to do. Leave one out.");
  return parseInput(newRunSchema.omit({ uploadId: true }), {
    root: form.root,
    message: form.message,
    commit: form.commit,
    ...(form["plan-only"] === "true" && { planOnly: true }),
    varFiles: form["var-file"],
    variables: form.var.map(assignment),
    options: {
      mode: modes[0],
      refresh,
      targets: form.target,
      excludes: form.exclude,
      replaces: form.replace,
      ...(form.snapshots !== "erased" && { snapshots: form.snapshots }),
    },
  });
}
