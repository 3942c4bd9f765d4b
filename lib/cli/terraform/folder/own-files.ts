import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isOwnName, OWN_FOLDER } from "@/lib/language/files";

export const SAVED_PLAN_START = "plandock plan ";

/** A saved plan can have any name. */
function isSavedPlan(path: string): boolean {
  let file: number | undefined;
  try {
    if (!fs.lstatSync(path).isFile()) return false;
    file = fs.openSync(path, "r");
    const start = Buffer.alloc(SAVED_PLAN_START.length + 16);
    fs.readSync(file, start);
    return new RegExp(`^${SAVED_PLAN_START}\\d+\\n\\{`).test(String(start));
  } catch {
    // What cannot be read cannot leak.
    return false;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** Whether a path is Plandock's folder, a saved plan, or a state that Plandock has used or its backup. */
export function isOwnFile(path: string): boolean {
  const state = basename(path).replace(/(\.backup)?(\.\d+\.tmp)?$/, "");
  return (
    isOwnName(basename(path), resolve(dirname(path)) === process.cwd()) ||
    fs.existsSync(join(dirname(path), OWN_FOLDER, `${state}.lock`)) ||
    isSavedPlan(path)
  );
}
