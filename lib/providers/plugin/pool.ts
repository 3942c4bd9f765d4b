import { PluginProcess, type ProcessOptions } from "./process";

/** A process can be configured once, so each configuration has its own. */
export class Pool {
  private processes: Promise<PluginProcess>[] = [];
  private readonly owned = new Map<object, Promise<PluginProcess>>();
  private readonly started = new Set<Promise<PluginProcess>>();
  /** Some plugins work only after they have been asked for their schemas. */
  needsAsking = false;

  constructor(private readonly options: ProcessOptions) {}

  private start(): Promise<PluginProcess> {
    const starting = import("./certificate").then(
      async ({ makeIdentity }) => new PluginProcess(this.options, await makeIdentity()),
    );
    this.started.add(starting);
    this.processes.push(
      this.needsAsking ? starting.then(async (process) => (await process.schemas(), process)) : starting,
    );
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
    await Promise.all(
      running.map((starting) =>
        starting.then(
          (process) => process.close(),
          () => {},
        ),
      ),
    );
  }
}
