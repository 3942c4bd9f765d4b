import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, normalize } from "node:path";
import { sourceFile } from "@/lib/hcl/text";
import { readRules, type Rule } from "@/lib/review/policies/rules";
import { abort } from "./terraform/abort";

/** Hidden files are left out, such as an editor's, and `.terraform.lock.hcl`. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith("."))
    .sort((one, other) => (one.name < other.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesIn(path) : entry.name.endsWith(".hcl") ? [path] : [];
    });
}

function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) abort("Cannot read the policy", `There is no file or folder "${path}".`);
  const files = found.isDirectory() ? filesIn(path) : [normalize(path)];
  // A review that asked nothing would look like one that passed.
  return files.length > 0 ? files : abort("Cannot read the policy", `The folder "${path}" has no .hcl file.`);
}

/** The rules in these files and folders. */
export const readPolicyFiles = (paths: readonly string[]): Rule[] =>
  readRules([...new Set(paths.flatMap(filesAt))].map((path) => sourceFile(path, readFileSync(path))));
