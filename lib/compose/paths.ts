import { posix } from "node:path";
import type { Entry } from "./entry";
import type { Project } from "./load";
import { HOLE } from "./variables";

const ABSOLUTE = /^(\/|[a-z]:[\\/]|\\\\)/i;

/** An expression for a path that a Compose file gives, which is absolute if it is for the engine. */
export function pathOf(project: Project, entry: Entry, text = entry.text(), isForEngine = false): string {
  const current = project.variables.current(text);
  if (current.startsWith("~")) return `pathexpand(${entry.string(text)})`;
  if (ABSOLUTE.test(current)) return entry.string(text);
  const { folder } = entry.node;
  let path = HOLE.test(text)
    ? project.pathExpression(folder, text.replace(/^\.\//, ""))
    : project.pathExpression(posix.resolve(folder, text));
  if (text.search(HOLE) === 0) path = `startswith(${entry.string(text)}, "/") ? ${entry.string(text)} : ${path}`;
  return isForEngine ? `abspath(${path})` : path;
}

/** Where a path leads among the project's files, if it is a relative one. */
export function projectPath(project: Project, entry: Entry, text: string): string | undefined {
  const current = project.variables.current(text);
  // `$PWD/site`
  if (text.search(HOLE) === 0 && `${current}/`.startsWith(`${project.folder}/`)) return posix.resolve(current);
  if (!current || current.startsWith("~") || ABSOLUTE.test(current)) return undefined;
  return posix.resolve(entry.node.folder, entry.settled(text));
}
