import { posix } from "node:path";
import { remember } from "@/lib/collections/maps";
import type { Files } from "@/lib/language/files";
import { answer } from "@/lib/language/watched-files";
import type { Pair } from "./pairs";

const edits = new WeakMap<Files, Map<string, boolean>>();

/** The files that `work` reads and that differ, each with what happened to it. `looks` counts those that it only looks for. */
export function changedFiles(
  [old, now]: Pair<Files>,
  work: (files: Files) => unknown,
  looks: boolean,
): [string, string][] {
  const changed = new Map<string, string>();
  const edited = remember(edits, old, () => new Map());
  work({
    ...now,
    read(path) {
      const content = now.read(path);
      if (remember(edited, path, () => answer(() => old.read(path))?.equals(content) === false))
        changed.set(path, "changed");
      return content;
    },
    stat(path) {
      const found = now.stat(path);
      if (looks && !found !== !answer(() => old.stat(path))) changed.set(path, found ? "was added" : "was removed");
      return found;
    },
    list(directory) {
      const names = now.list(directory);
      const kept = new Set(names);
      for (const name of answer(() => old.list(directory)) ?? [])
        if (!kept.has(name)) changed.set(posix.join(directory, name), "was removed");
      return names;
    },
  });
  return [...changed];
}
