import { LRUCache } from "lru-cache";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import { findSecretVariables, type SecretVariables } from "@/lib/secrets/source/variables";
import type { Upload } from "@/lib/server/database/generated/client";
import { singleton } from "@/lib/server/singleton";
import { readFiles } from "./manifest";

const known = singleton(
  "secret variables",
  () =>
    new LRUCache<string, SecretVariables, string>({
      max: 200,
      ignoreFetchAbort: true,
      fetchMethod: async (_hash, _stale, { context }) => findSecretVariables(await readFiles(context, isConfiguration)),
    }),
);

/** A purged upload has the hash of the files that it no longer has. */
export const secretVariablesOf = ({ id, manifestHash, purged }: Upload): Promise<SecretVariables> =>
  known().forceFetch(purged ? "purged" : manifestHash, { context: id });
