import { posix } from "node:path";
import { type Conversion, convertCompose, lineOf } from "@/lib/compose/convert";
import { NAMES, type Source } from "@/lib/compose/load";
import { fingerprintOf, hasServices } from "@/lib/compose/storage/uploads";
import { type FileSet, isComposeFile } from "@/lib/config/load/file-kinds";
import { type Diagnostic, DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import type { ComposeChoices, Converted } from "@/lib/jobs/compose";
import { viewDiagnostic } from "@/lib/review/location";

const MOST_WARNINGS = 100;
/** What the editor shows. */
const MOST_BYTES = 1 << 20;

/** The upload's files, as if they were all that a disk had, at `top`. */
function sourceOf(files: FileSet, top: string): Source {
  const folders = new Map<string, Set<string>>();
  for (const path of files.keys()) {
    for (let at = posix.join(top, path); at !== top; at = posix.dirname(at)) {
      const parent = posix.dirname(at);
      folders.set(parent, (folders.get(parent) ?? new Set<string>()).add(posix.basename(at)));
    }
  }
  return {
    read: (path) => (path.startsWith(`${top}/`) ? files.get(path.slice(top.length + 1))?.content : undefined),
    list: (path) => folders.get(path) && [...folders.get(path)!],
  };
}

const isStandard = (path: string): boolean => NAMES.includes(posix.basename(path));

/** The likeliest to be the project's main file come first. */
const byLikelihood = (one: string, other: string): number =>
  Number(isStandard(other)) - Number(isStandard(one)) ||
  one.split("/").length - other.split("/").length ||
  one.length - other.length ||
  one.localeCompare(other, "en");

/** Whoever reviews the run reads these too. */
const asComments = (warnings: readonly Diagnostic[]): string =>
  warnings.map((warning) => `# ${lineOf(warning).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n`).join("");

/** The files that hold their secrets in plain text, which any planner could open, under each name that they have. */
function leaving(files: FileSet, top: string, { absorbed, copied }: Conversion): string[] {
  const prints = new Map(Array.from(files, ([path, { content }]) => [posix.join(top, path), fingerprintOf(content)]));
  const unmerged = [...files].flatMap(([path, { content }]) =>
    hasServices(path, content) ? posix.join(top, path) : [],
  );
  const named = new Set([...absorbed, ...unmerged]);
  const [secret, needed] = [named, copied].map(
    (paths) => new Set([...paths].flatMap((path) => prints.get(path) ?? [])),
  );
  return [...prints]
    .filter(([path, print]) => (print ? secret.has(print) && !needed.has(print) : named.has(path) && !copied.has(path)))
    .map(([path]) => posix.relative(top, path));
}

/** Converts an upload's Compose project. One that has no folder and no name of its own is named after the workspace. */
export function convertUpload(files: FileSet, workspace: string, choices: ComposeChoices): Converted {
  const top = `/${workspace}`;
  const inUpload = (path: string): string => posix.relative(top, path);
  const candidates = [...files.keys()].filter(isComposeFile).sort(byLikelihood);
  const chosen = choices.files?.length ? choices.files : undefined;
  const main = (chosen ?? candidates)[0];
  const root = posix.dirname(main);
  const folder = posix.join(top, root);
  const known = { candidates: candidates.slice(0, 50), profiles: [], activeProfiles: [], moreWarnings: 0 };
  try {
    const made = convertCompose({
      source: sourceOf(files, top),
      folder,
      out: folder,
      // With none, it follows COMPOSE_FILE in .env, and takes the override file.
      files: (chosen ?? (isStandard(main) ? [] : [main])).map((path) => posix.join(top, path)),
      environment: { COMPOSE_PROJECT_NAME: choices.name },
      uploads: true,
    });
    const { name, profiles, activeProfiles, warnings } = made;
    const written = Array.from(made.files, ([file, text]) => {
      const notes = file === "main.tf" && warnings.length > 0 ? `${asComments(warnings)}\n` : "";
      if (Buffer.byteLength(notes + text) > MOST_BYTES)
        fail(undefined, "The project is too large", `Its ${file} would have more than 1 MB. Convert it in parts.`);
      return [posix.join(root, file), notes + text] as const;
    });
    const merged = made.merged.map(inUpload);
    const gone = leaving(files, top, made);
    return {
      changes: [...gone.map((path) => [path, null] as const), ...written],
      report: {
        ...{ name, profiles, activeProfiles, files: merged },
        candidates: [...new Set([...merged, ...known.candidates])],
        diagnostics: warnings.slice(0, MOST_WARNINGS).map((warning) => viewDiagnostic(warning, root)),
        moreWarnings: Math.max(0, warnings.length - MOST_WARNINGS),
      },
    };
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    const diagnostics = thrown.diagnostics.map((error) => viewDiagnostic(error, root));
    return { report: { ...known, name: choices.name ?? "", files: chosen ?? [], diagnostics } };
  }
}
