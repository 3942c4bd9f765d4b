import type { FileSet } from "@/lib/config/load/file-kinds";
import { missingModules } from "@/lib/config/load/load";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { MissingModule } from "@/lib/jobs/modules";
import { memoryFiles } from "@/lib/language/files";
import { locate } from "@/lib/review/location";

/** Files that do not load give nothing here. The plan says why. */
export function findMissingModules(files: FileSet, root: string): MissingModule[] {
  const missing = unlessInvalid(() => missingModules(memoryFiles(files, { root, cwd: "/" }))) ?? [];
  return missing.map(({ span, ...call }) => ({ ...call, location: locate(span, root) }));
}
