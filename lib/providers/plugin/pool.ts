import { PluginProcess, type ProcessOptions } from "./process";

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
