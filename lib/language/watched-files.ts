import { isDeepStrictEqual } from "node:util";
import type { Files } from "./files";

/** Undefined where the files cannot say. */
export function answer<Answer>(ask: () => Answer): Answer | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

export type WatchedFiles = Files &
  Readonly<{
    /** Whether other files would have given the same answer to all that these were asked. */
    agreesWith(other: Files): boolean;
    /** Whether a file that was read has the text in it. */
    mentions(text: string): boolean;
  }>;

const QUESTIONS = ["stat", "read", "list", "entry"] as const;

export function watchFiles(files: Files): WatchedFiles {
  const asked = { stat: new Set<string>(), read: new Set<string>(), list: new Set<string>(), entry: new Set<string>() };
  return {
    ...files,
    stat: (path) => (asked.stat.add(path), files.stat(path)),
    read: (path) => (asked.read.add(path), files.read(path)),
    list: (path) => (asked.list.add(path), files.list(path)),
    entry: (path) => (asked.entry.add(path), files.entry(path)),
    agreesWith: (other) =>
      other.cwd === files.cwd &&
      other.home === files.home &&
      QUESTIONS.every((question) =>
        [...asked[question]].every((path) =>
          isDeepStrictEqual(
            answer(() => other[question](path)),
            answer(() => files[question](path)),
          ),
        ),
      ),
    mentions: (text) => [...asked.read].some((path) => answer(() => files.read(path))?.includes(text)),
  };
}
