import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readIfPresent } from "@/lib/cli/terraform/folder/disk";
import { refuse } from "@/lib/server/errors";
import { isClutter, type UploadLimits, whyTooLarge } from "@/lib/server/uploads/rules";

export const FETCHED_MODULES = ".terraform/modules";

/** State, saved plans and the working folders of other roots, which all may hold secrets. */
const PRIVATE = /(^|\/)\.terraform(\/|$)|\.tfstate(\.[^/]*)?(\/|$)|(^|[/.])tfplan$/;

export const slashed = (from: string, to: string): string => relative(from, to).replaceAll(sep, "/");

export function isInside(path: string, folder: string): boolean {
  const way = slashed(folder, path);
  return !/^\.\.(\/|$)/.test(way) && !isAbsolute(way);
}

const ancestors = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...ancestors(dirname(path))];

/** Each `.terraformignore` speaks for what is below it, as a `.gitignore` does. */
function ignoreRules(): (path: string, isFolder: boolean) => boolean {
  const rules = new Map<string, Ignore>();
  function rulesOf(folder: string): Ignore {
    if (!rules.has(folder))
      rules.set(folder, ignore({ ignoreCase: false }).add(readIfPresent(join(folder, ".terraformignore")) ?? ""));
    return rules.get(folder)!;
  }
  return (path, isFolder) => {
    const verdicts = ancestors(path).map((folder) =>
      rulesOf(folder).test(slashed(folder, path) + (isFolder ? "/" : "")),
    );
    return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  };
}

export type Selection = Readonly<{
  /** The nearest folder that holds them all, which becomes the top of the upload. */
  base: string;
  /** Absolute paths. */
  files: ReadonlySet<string>;
}>;

/** What to send of this folder and of `others`. A link is followed as far as `repository` reaches, or else the upload. */
export function selectFiles(
  others: readonly string[],
  limits: UploadLimits,
  repository?: string,
  isWanted = (_path: string): boolean => true,
): Selection {
  const root = process.cwd();
  const tops = [root, ...others.map((path) => resolve(path)).filter((path) => !isInside(path, root))];
  const base = [root, ...ancestors(root)].find((folder) => tops.every((top) => isInside(top, folder))) ?? root;
  const fetched = resolve(FETCHED_MODULES);
  const isIgnored = ignoreRules();
  const files = new Set<string>();
  let bytes = 0;

  function add(path: string, size: number): void {
    if (!files.has(path)) bytes += size;
    const reason = whyTooLarge(limits, { files: files.add(path).size, bytes });
    if (reason) refuse("too-large", `${reason} List them in .terraformignore.`);
  }

  function isNeverSent(path: string): boolean {
    const name = slashed(isInside(path, fetched) ? fetched : base, path);
    return isClutter(name) || PRIVATE.test(name);
  }

  function visit(path: string, visiting: readonly string[]): void {
    const found = statSync(path, { throwIfNoEntry: false });
    if (
      isNeverSent(path) ||
      (visiting.length > 0 && !isInside(path, fetched) && isIgnored(path, found?.isDirectory() ?? false))
    )
      return;
    const badLink = (problem: string): never =>
      refuse(
        "invalid",
        `The link ${slashed(root, path)} ${problem}. Put a copy in its place, or list it in .terraformignore.`,
      );
    if (!found) return badLink("leads nowhere");
    const real = realpathSync(path);
    if (!isInside(real, base) && !isInside(real, repository ?? base)) badLink("leads outside the project");
    if (visiting.includes(real)) badLink("leads in a circle");
    if (isNeverSent(real)) return;
    if (found.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name), [...visiting, real]);
    else if (found.isFile() && isWanted(slashed(base, path))) add(path, found.size);
  }

  for (const top of new Set(tops))
    visit(existsSync(top) ? top : refuse("invalid", `There is no ${slashed(root, top)} to include.`), []);
  if (existsSync(fetched)) visit(fetched, []);
  return { base, files };
}
