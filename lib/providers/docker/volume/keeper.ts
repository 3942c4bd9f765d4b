import type { ApplyContext } from "@/lib/engine/provider";

/** What the server does about volumes' data during an apply. The CLI has none. A context's `key` says whose step it is. */
export type SnapshotKeeper = Readonly<{
  /** Resolves once the volume, which is about to be erased, may be. */
  beforeErase(volume: string, context: ApplyContext): Promise<void>;
  /** The step's new container is about to start. The old one has stopped, unless it has `create_before_destroy`. */
  beforeStart(context: ApplyContext): Promise<void>;
  /** The snapshot that a new volume is to be filled from. */
  sourceFor(key: string): string | undefined;
  /** Asks to let an undo erase a new volume, whatever it holds. If it may, `beforeErase` takes a snapshot of that. */
  mayGiveWay(volume: string): boolean;
}>;
