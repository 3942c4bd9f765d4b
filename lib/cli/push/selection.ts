import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readIfPresent } from "@/lib/cli/terraform/folder/disk";
import { isOwnFile } from "@/lib/cli/terraform/folder/own-files";
import { isDockerfile } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import { isClutter, isPrivate, type UploadLimits, whyTooLarge } from "@/lib/server/uploads/rules";

export const FETCHED_MODULES = ".terraform/modules";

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
  /** Absolute paths of files and links. */
  files: ReadonlySet<string>;
  /** What each link is to point to in the upload. */
  links: ReadonlyMap<string, string>;
}>;

const commonFolder = (root: string, paths: readonly string[]): string =>
  [root, ...ancestors(root)].find((folder) => paths.every((path) => isInside(path, folder))) ?? root;

/**
 * What to send of this folder and of `others`. A link goes as a link, and what it points to goes along, as far as
 * `repository` reaches, or else the upload.
 */
export function selectFiles(
  others: readonly string[],
  limits: UploadLimits,
  repository?: string,
  isWanted = (_path: string): boolean => true,
): Selection {
  const root = process.cwd();
  const tops = [root, ...others.map((path) => resolve(path)).filter((path) => !isInside(path, root))];
  const base = commonFolder(root, tops);
  const fetched = resolve(FETCHED_MODULES);
  const isIgnored = ignoreRules();
  const files = new Set<string>();
  const links = new Map<string, string>();
  const listed = new Set<string>();
  let bytes = 0;

  function add(path: string, size: number): void {
    if (!files.has(path)) bytes += size;
    const reason = whyTooLarge(limits, { files: files.add(path).size, bytes });
    if (reason) refuse("too-large", `${reason} List them in .terraformignore.`);
  }

  function isNeverSent(path: string): boolean {
    const name = slashed(isInside(path, fetched) ? fetched : base, path);
    return isClutter(name) || isPrivate(name) || isOwnFile(path);
  }

  const isInProject = (path: string): boolean => isInside(path, base) || isInside(path, repository ?? base);
  const isInBuildContext = (path: string): boolean =>
    ancestors(path).some((folder) => isInside(folder, base) && readdirSync(folder).some(isDockerfile));

  /** Sends a link and those on its way. Gives the path where it ends, if there is anything there to send. */
  function addLink(path: string): string | undefined {
    const written = readlinkSync(path);
    const real = existsSync(path) ? realpathSync(path) : undefined;
    const leaves = !isInProject(real ?? resolve(dirname(path), written));
    if (leaves && !isInBuildContext(path))
      refuse(
        "invalid",
        `The link ${slashed(root, path)} leads outside the project. Put a copy in its place, or list it in .terraformignore.`,
      );
    if (real && !leaves && isNeverSent(real)) return undefined;
    const end = leaves ? undefined : real;
    // A way that is absolute, or that passes outside the project, would not lead there in the upload.
    const isDirect = !end || (!isAbsolute(written) && follow(dirname(path), written) === end);
    links.set(path, isDirect ? written.replaceAll(sep, "/") : slashed(dirname(path), end) || ".");
    add(path, 0);
    return end;
  }

  /** Where a relative path leads, unless it leaves the project. The links in it are sent. */
  function follow(from: string, way: string): string | undefined {
    let at: string | undefined = from;
    for (const name of way.replaceAll(sep, "/").split("/")) {
      at = join(at, name);
      if (!isInProject(at)) return undefined;
      if (lstatSync(at).isSymbolicLink()) at = addLink(at);
      if (!at) return undefined;
    }
    return at;
  }

  /** `alias` is the path that `.terraformignore` is asked about. */
  function send(path: string, alias = path): void {
    if (isNeverSent(path) || listed.has(path)) return;
    const found = lstatSync(path);
    if (found.isFile()) add(path, found.size);
    else if (found.isSymbolicLink()) {
      const end = addLink(path);
      // A link to a folder above itself brings nothing more along.
      if (end && !isInside(path, end)) send(end, isChosen(end) ? end : path);
    } else if (found.isDirectory()) {
      listed.add(path);
      for (const name of readdirSync(path)) if (isChosen(join(alias, name))) send(join(path, name), join(alias, name));
    }
  }

  function isChosen(path: string): boolean {
    const isFolder = existsSync(path) && statSync(path).isDirectory();
    return (isInside(path, fetched) || !isIgnored(path, isFolder)) && (isFolder || isWanted(slashed(base, path)));
  }

  for (const top of new Set([...tops, ...(existsSync(fetched) ? [fetched] : [])])) {
    if (!existsSync(top)) refuse("invalid", `There is no ${slashed(root, top)} to include.`);
    const real = follow(root, relative(root, top));
    if (real && (statSync(real).isDirectory() || isWanted(slashed(base, real)))) send(real);
  }
  return { base: commonFolder(base, [...files]), files, links };
}
