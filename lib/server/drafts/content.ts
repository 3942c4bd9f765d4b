import { z } from "zod";
import type { RunOptions } from "@/lib/jobs/inputs";
import { snapshotScopes } from "@/lib/jobs/snapshots";
import { variableTypes } from "@/lib/review/variables";
import { variableNameSchema } from "@/lib/server/runs/inputs";

/** How New run was opened. A person has one draft for each in a workspace, so that none replaces another. */
export type Entry = Readonly<{ fromRunId?: string; uploadId?: string; destroy: boolean }>;

/** An entry as the query of the page's address. It is also its draft's key. */
export const entryKey = ({ fromRunId, uploadId, destroy }: Entry): string =>
  String(
    new URLSearchParams({
      ...(fromRunId && { from: fromRunId }),
      ...(uploadId && { upload: uploadId }),
      ...(destroy && { destroy: "" }),
    }),
  );

export const entryKeySchema = z
  .string()
  .max(200)
  .regex(/^[\w=&-]*$/);

/** A null text takes back an inherited value. With no text, it is a secret that only the saved draft has. */
const typedSchema = z.object({
  name: variableNameSchema,
  type: z.enum(variableTypes).optional(),
  text: z.string().nullable().optional(),
  secret: z.boolean(),
});

const lines = z.array(z.string()).readonly();

/** All of the New run form. It is looser than a run's schema, as half-typed work must be kept too. */
export const contentSchema = z.object({
  uploadId: z.string().optional(),
  /** Its files were given for it, and are not those of the run that it is based on. */
  hasOwnFiles: z.boolean(),
  /** The text of each file that differs from the upload's, and null for one that was removed. */
  edits: z.array(z.tuple([z.string(), z.string().nullable()])).readonly(),
  basedOnId: z.string().optional(),
  root: z.string().optional(),
  varFiles: lines,
  typed: z.array(typedSchema).readonly(),
  options: z.object({
    mode: z.enum(["normal", "destroy", "refresh-only"]),
    refresh: z.boolean(),
    targets: lines,
    excludes: lines,
    replaces: lines,
    snapshots: z.enum(snapshotScopes).optional(),
  }),
  message: z.string(),
  planOnly: z.boolean(),
  movesIn: z.boolean(),
});

export type TypedValue = z.output<typeof typedSchema>;
export type DraftContent = Omit<z.output<typeof contentSchema>, "options"> & Readonly<{ options: RunOptions }>;
