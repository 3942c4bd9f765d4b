import type { Provider } from "@/lib/engine/provider";
import { problemsOf, throwErrors } from "./answers";
import { PluginProcess, type ProcessOptions } from "./process";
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

/** A process can be configured once, so each configuration has its own. */
export class Pool {
  private processes: Promise<PluginProcess>[] = [];
  private readonly owned = new Map<object, Promise<PluginProcess>>();
  private readonly started = new Set<PluginProcess>();
  /** Some plugins work only after they have been asked for their schemas. */
  needsAsking = false;

  constructor(private readonly options: ProcessOptions) {}

  private start(): Promise<PluginProcess> {
    const process = new PluginProcess(this.options);
    this.started.add(process);
    this.processes.push(this.needsAsking ? process.schemas().then(() => process) : Promise.resolve(process));
    return this.processes.at(-1)!;
  }

  /** For a call that needs no configuration. */
  any(): Promise<PluginProcess> {
    return this.processes[0] ?? this.start();
  }

  of(owner: object): Promise<PluginProcess> | undefined {
    return this.owned.get(owner);
  }

  claim(owner: object, configure: (process: PluginProcess) => Promise<void>): Promise<PluginProcess> {
    const free = this.processes[this.owned.size] ?? this.start();
    this.owned.set(
      owner,
      free.then(async (process) => (await configure(process), process)),
    );
    return this.owned.get(owner)!;
  }

  async close(): Promise<void> {
    const running = [...this.started];
    this.processes = [];
    this.started.clear();
    this.owned.clear();
    await Promise.all(running.map((process) => process.close()));
  }
}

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
