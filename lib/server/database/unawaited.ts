import { logError } from "@/lib/server/log";
import { singleton } from "@/lib/server/singleton";

const waiting = singleton("unawaited writes", () => new Set<string>());

/** For a write that a read brings about, and must not wait for. While one waits, others with the same `key` are dropped. */
export function writeUnawaited(key: string, write: () => Promise<unknown>): void {
  if (waiting().has(key)) return;
  waiting().add(key);
  void write()
    .catch(logError)
    .finally(() => waiting().delete(key));
}
