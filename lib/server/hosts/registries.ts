import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, type Transaction } from "@/lib/server/database/client";
import { editSetting, type Setting, versionOf } from "@/lib/server/editing";

const name = "registries";
const BIG_PUBLIC_ONES = [
  "ghcr.io",
  "quay.io",
  "gcr.io",
  "registry.k8s.io",
  "public.ecr.aws",
  "mcr.microsoft.com",
  "registry.gitlab.com",
  "gitlab.com",
  "lscr.io",
];

const NOT_A_REGISTRY = "A registry is a host name with an optional port, such as registry.example.com:5000.";

export const registrySchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d.-]+(:\d+)?$/, NOT_A_REGISTRY);

/** One that has no TLS is listed with `http://`. */
export const listedRegistrySchema = z
  .string()
  .trim()
  .toLowerCase()
  .refine((address) => registrySchema.safeParse(address.replace(/^http:\/\//, "")).success, NOT_A_REGISTRY);

/** The registries, besides Docker Hub, that a plan may contact before anyone has approved it. */
export async function listedRegistries(tx: Transaction = db()): Promise<string[]> {
  const setting = await tx.setting.findUnique({ where: { name } });
  return setting ? JSON.parse(setting.value) : BIG_PUBLIC_ONES;
}

export const registryList: Setting<string[]> = { what: "The list", load: listedRegistries, version: versionOf };

export async function setRegistries(grant: Grant<"server.settings">, registries: readonly string[]): Promise<void> {
  const value = JSON.stringify(registries);
  await editSetting(grant, registryList, {
    write: (tx) => tx.setting.upsert({ where: { name }, create: { name, value }, update: { value } }),
    onChange: (tx) => audit(tx, grant, "registries.set", registries.join(", ")),
  });
}
