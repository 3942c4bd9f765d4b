import { loadConfiguration } from "@/lib/config/load/load";
import type { Configuration } from "@/lib/config/module";
import { decodePlan, encodePlan } from "@/lib/engine/plan/file";
import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import type { FileInfo } from "@/lib/language/files";
import { diskFiles, readIfPresent, writeAtomically } from "./disk";
import { SAVED_PLAN_START as magic } from "./own-files";

const formatVersion = "1";

/** Every answer that the disk gave while a configuration was loaded, by question. */
export type Snapshot = Record<string, unknown>;

export function loadWithSnapshot(): { configuration: Configuration; snapshot: Snapshot } {
  const snapshot: Snapshot = {};
  const configuration = loadConfiguration({
    ...diskFiles,
    stat: (path) => (snapshot[`stat ${path}`] = diskFiles.stat(path)),
    list: (path) => (snapshot[`list ${path}`] = diskFiles.list(path)),
    read(path) {
      const bytes = diskFiles.read(path);
      snapshot[`read ${path}`] = bytes.toString("base64");
      return bytes;
    },
  });
  return { configuration, snapshot };
}

export const loadSnapshot = (snapshot: Snapshot): Configuration =>
  loadConfiguration({
    ...diskFiles,
    stat: (path) => snapshot[`stat ${path}`] as FileInfo | undefined,
    list: (path) => snapshot[`list ${path}`] as string[],
    read: (path) => Buffer.from(snapshot[`read ${path}`] as string, "base64"),
  });

type Origin = Readonly<{ workspace: string; snapshot: Snapshot; statePath: string; plugins?: Record<string, string> }>;

export const writeSavedPlan = (path: string, plan: Plan, origin: Origin): void =>
  writeAtomically(path, [magic + formatVersion, JSON.stringify(origin), encodePlan(plan)].join("\n"));

/** The plan with the configuration that it was made from, whatever the folder holds now. */
export function readSavedPlan(path: string): Origin & { plan: Plan; configuration: Configuration } {
  const unusable = (reason: string): never =>
    fail(undefined, `Failed to load "${path}" as a plan file`, `${reason} Make a plan with "plandock plan -out=FILE".`);
  const text = readIfPresent(path) ?? unusable("There is no such file.");
  if (!text.startsWith(magic))
    unusable("It is not a plan of Plandock's; those of Terraform and OpenTofu cannot be used.");
  const [first, origin = ""] = text.split("\n", 2);
  if (first !== magic + formatVersion) unusable("Another release of Plandock wrote it.");
  try {
    const saved: Origin = JSON.parse(origin);
    const plan = decodePlan(text.slice(first.length + origin.length + 2));
    return { ...saved, plan, configuration: loadSnapshot(saved.snapshot) };
  } catch (cause) {
    if (cause instanceof SyntaxError) unusable("It is damaged.");
    throw cause;
  }
}
