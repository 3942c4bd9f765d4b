import type { Provider } from "@/lib/engine/provider";
import { problemsOf, throwErrors } from "./answers";
import { Pool } from "./pool";
import type { ProcessOptions } from "./process";
import type { Version } from "./protocol";
import { pluginProvider } from "./provider";
import { type Description, describe } from "./schemas";

export type { Launch } from "./process";

/** Keeps what one binary says of itself, as opaque bytes. */
export type SchemaCache = Readonly<{ get(): Promise<Uint8Array | undefined>; put(bytes: Uint8Array): Promise<void> }>;

export type Plugin = Readonly<{
  /** A new, unconfigured provider. No process starts until a call needs one. */
  provider(): Provider;
  /** Ends every process. A provider that is called later starts another. */
  close(): Promise<void>;
}>;

const read = (bytes: Uint8Array): Description => describe(bytes[0] as Version, bytes.subarray(1));

async function describePlugin(pool: Pool, cache: SchemaCache): Promise<Description> {
  const cached = await cache.get();
  try {
    if (cached?.length) return read(cached);
  } catch {
    // A damaged entry is made again.
  }
  const bytes = await (await pool.any()).schemas();
  const description = read(bytes);
  throwErrors(problemsOf(description.notes));
  await cache.put(bytes);
  return description;
}

/** Makes providers of one plugin binary. Throws a ProviderError. */
export async function openPlugin(options: ProcessOptions & Readonly<{ cache: SchemaCache }>): Promise<Plugin> {
  const pool = new Pool(options);
  try {
    const description = await describePlugin(pool, options.cache);
    pool.needsAsking = !description.startsWithoutSchema;
    return { provider: () => pluginProvider(options.source, description, pool), close: () => pool.close() };
  } catch (thrown) {
    await pool.close();
    throw thrown;
  }
}
