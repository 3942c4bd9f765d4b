import { LRUCache } from "lru-cache";
import type { RunModules } from "@/lib/jobs/modules";
import { findSecretVariables, type SecretVariables, tellsOfSecrets } from "@/lib/secrets/source/variables";
import type { Upload } from "@/lib/server/database/generated/client";
import { lastModulesOf } from "@/lib/server/modules/run-modules";
import { singleton } from "@/lib/server/singleton";
import { readFiles } from "./manifest";

const known = singleton(
  "secret variables",
  () =>
    new LRUCache<string, SecretVariables, Readonly<{ id: string; modules?: RunModules }>>({
      max: 200,
      ignoreFetchAbort: true,
      fetchMethod: async (_hash, _stale, { context }) =>
        findSecretVariables(await readFiles(context.id, tellsOfSecrets, context.modules)),
    }),
);

/** A variable may be secret only for reaching a fetched module's, so these count even where no run says which. */
export async function secretVariablesOf(upload: Upload, ofRun?: RunModules | null): Promise<SecretVariables> {
  const modules = ofRun ?? (await lastModulesOf(upload));
  // A purged upload has the hash of the files that it no longer has.
  const key = `${upload.purged ? "purged" : upload.manifestHash} ${modules?.filesHash}`;
  return known().forceFetch(key, { context: { id: upload.id, modules } });
}
