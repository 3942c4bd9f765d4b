import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { EnvironmentVariable } from "@/lib/jobs/plugins";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db } from "@/lib/server/database/client";
import type { EnvironmentVariable as Row } from "@/lib/server/database/generated/client";
import { editSetting, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import { outdatePluginPlans } from "./plugins";

type Admin = Grant<"workspace.settings">;

const MOST_VARIABLES = 100;

/** The programs that build the sandbox get the same environment, and these would steer them or the handshake. */
const RESERVED =
  /^(LD_|GCONV_|GLIBC_|BASH|PLUGIN_|TF_PLUGIN_)|^(PATH|HOME|PWD|TMPDIR|ENV|IFS|SHELLOPTS|PS4|LOCPATH|NLSPATH)$/;

export const environmentVariableSchema = z.object({
  name: z
    .string()
    .trim()
    .max(200)
    .regex(/^[A-Za-z_]\w*$/, "A name has letters, digits and underscores, and does not start with a digit.")
    .refine((name) => !RESERVED.test(name), "That name belongs to the sandbox, and cannot be set."),
  // A pasted key often brings a line break along.
  value: z
    .string()
    .trim()
    .min(1, "Give it a value.")
    .max(16_000, "A value can have at most 16,000 characters.")
    .refine((value) => !value.includes("\0"), "A value cannot hold a NUL character."),
  /** A region must not be masked, as it is part of half of a cloud's ids. */
  masked: z.boolean().default(true),
});
export type EnvironmentListing = Omit<EnvironmentVariable, "value"> & Readonly<{ updatedAt: string; version: string }>;

const rowsOf = (workspaceId: string): Promise<Row[]> =>
  db().environmentVariable.findMany({ where: { workspaceId }, orderBy: { name: "asc" } });

const contentOf = ({ sealedValue }: Row): Omit<EnvironmentVariable, "name"> => unsealJson(sealedValue);

const versionOfRow = (row: Row | null): string => versionOf(row?.sealedValue);

const variableOf = ({ workspace }: Admin, name: string): Setting<Row | null> => ({
  what: `The environment variable ${name}`,
  load: (tx) => tx.environmentVariable.findUnique({ where: { workspaceId_name: { workspaceId: workspace.id, name } } }),
  version: versionOfRow,
});

/** For the worker. */
export const readEnvironment = async (workspaceId: string): Promise<EnvironmentVariable[]> =>
  (await rowsOf(workspaceId)).map((row) => ({ name: row.name, ...contentOf(row) }));

export const listEnvironment = async ({ workspace }: Admin): Promise<EnvironmentListing[]> =>
  (await rowsOf(workspace.id)).map((row) => ({
    name: row.name,
    masked: contentOf(row).masked,
    updatedAt: row.updatedAt.toISOString(),
    version: versionOfRow(row),
  }));

export async function setEnvironmentVariable(grant: Admin, { name, ...content }: EnvironmentVariable): Promise<void> {
  const key = { workspaceId: grant.workspace.id, name };
  const data = { sealedValue: sealJson(content) };
  await editSetting(grant, variableOf(grant, name), {
    async write(tx, old) {
      if (old && isDeepStrictEqual(contentOf(old), content)) return;
      await tx.environmentVariable.upsert({
        where: { workspaceId_name: key },
        create: { ...key, ...data },
        update: data,
      });
      if ((await tx.environmentVariable.count({ where: { workspaceId: key.workspaceId } })) > MOST_VARIABLES)
        refuse("too-large", `A workspace can have at most ${MOST_VARIABLES} environment variables.`);
    },
    async onChange(tx) {
      await outdatePluginPlans(tx, key.workspaceId, `the environment variable ${name} was set`);
      await audit(tx, grant, "environment.set", content.masked ? name : `${name}, not masked`);
    },
  });
}

export async function deleteEnvironmentVariable(grant: Admin, name: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  await editSetting(grant, variableOf(grant, name), {
    async write(tx, old) {
      if (!old) refuse("not-found", "There is no such environment variable.");
      await tx.environmentVariable.deleteMany({ where: { workspaceId, name } });
    },
    async onChange(tx) {
      await outdatePluginPlans(tx, workspaceId, `the environment variable ${name} was deleted`);
      await audit(tx, grant, "environment.delete", name);
    },
  });
}
