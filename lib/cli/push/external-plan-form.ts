import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Flags } from "@/lib/cli/terraform/flags";
import { diskFiles } from "@/lib/cli/terraform/folder/disk";
import { isConfiguration, isSource } from "@/lib/config/load/file-kinds";
import { loadConfiguration } from "@/lib/config/load/load";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { refuse } from "@/lib/server/errors";
import { MAX_PLAN_BYTES, PLAN_TOO_LARGE, type UploadLimits } from "@/lib/server/uploads/rules";
import type { PushOptions } from "./command";
import { addCommit, archive } from "./form";
import { readCheckout } from "./git";
import { selectFiles, slashed } from "./selection";

async function readPlan(path: string): Promise<Buffer> {
  if (path === "-") return buffer(process.stdin);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || found.isDirectory())
    refuse("invalid", `There is no file ${path}. Write it with "terraform show -json PLAN > ${path}".`);
  return found.size > MAX_PLAN_BYTES ? refuse("too-large", PLAN_TOO_LARGE) : readFileSync(path);
}

/** The request that sends an external plan, with the current folder's source if it has any. */
export async function externalPlanForm(
  { plan = "-", configuration, message, include = [] }: PushOptions,
  flags: Flags,
  limits: UploadLimits,
): Promise<FormData> {
  if (flags.given.length > 0)
    refuse("invalid", `The plan is already made, so give -${flags.given[0].name} to the command that makes it.`);
  const form = new FormData();
  form.set("plan", new Blob([new Uint8Array(await readPlan(plan))]), plan === "-" ? "The input" : basename(plan));

  const checkout = readCheckout();
  if (!configuration || !diskFiles.list(".").some(isConfiguration)) {
    addCommit(form, message, checkout, new Set(), []);
    return form;
  }
  // What our engine cannot load may still be worth reading, and the review says why it was not used.
  const modules = unlessInvalid(() => loadConfiguration(diskFiles))?.modules ?? [];
  const folders = [...modules.map(({ directory }) => directory), ...include];
  const { base, files, links } = selectFiles(folders, limits, checkout?.top, isSource);
  addCommit(form, message, checkout, files, folders);
  form.set("root", slashed(base, ".") || ".");
  form.set(
    "files",
    await archive(new Map(Array.from(files, (path) => [slashed(base, path), path])), links),
    "upload.tar.gz",
  );
  return form;
}
