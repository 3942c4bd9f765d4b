import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { SchemaCache } from "@/lib/providers/plugin/host";
import { type FileHasher, hashFile } from "@/lib/providers/plugin/install/package";
import { writeAtomically } from "./disk";

// What is slow to learn of a plugin is kept in the user's cache folder. If that cannot be used, it is learnt again.

const WORTH_KEEPING = 4 << 20;

function entry(name: string): SchemaCache {
  const path = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "plandock", name);
  return {
    get: () => readFile(path).catch(() => undefined),
    put: (bytes) =>
      Promise.resolve(path)
        .then((file) => writeAtomically(file, bytes))
        .catch(() => {}),
  };
}

export const schemaCache = (binaryHash: string): SchemaCache => entry(`schemas/${binaryHash}`);

/** The AWS plugin takes seconds to hash. A file's hash stands until its change time does, which no program can set back. */
export const rememberingHasher: FileHasher = async (path) => {
  const { dev, ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  if (size < WORTH_KEEPING) return hashFile(path);
  const [kept, stamp] = [entry(`hashes/${dev}-${ino}`), `${size} ${mtimeNs} ${ctimeNs} `];
  const known = String((await kept.get()) ?? "");
  if (known.startsWith(stamp)) return known.slice(stamp.length);
  const hash = await hashFile(path);
  await kept.put(Buffer.from(stamp + hash));
  return hash;
};
