// Which of a repository's files a workspace reads: what `push` would send from its folder.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import type { Footprint, Selection } from "@/lib/server/git/origin";
import { destinationOf, foldersAbove, withLinksFollowed } from "@/lib/server/uploads/links";
import { localSources } from "@/lib/server/uploads/roots";
import { isClutter, isPrivate } from "@/lib/server/uploads/rules";
import type { Clone, Entry } from "./clone";

const IGNORE_FILE = ".terraformignore";
const MOST_PATHS = 1000;
const NAMED_FOLDERS = 5;

type Chosen = Entry & Readonly<{ link?: string }>;

const isInRepository = (path: string): boolean => !/^(\/|\.\.(\/|$))/.test(path);
const tidy = (path: string): string => posix.join(path, ".");

const hashOf = (entries: readonly Entry[]): string =>
  createHash("sha256")
    .update(JSON.stringify(entries.map(({ path, id, mode }) => `${mode} ${id} ${path}`).sort()))
    .digest("hex");

export const listingHash = async (clone: Clone, tree: string, paths: readonly string[]): Promise<string> =>
  hashOf(await clone.list(tree, paths));

class Selector {
  readonly chosen = new Map<string, Chosen>();
  readonly paths = new Set<string>();
  readonly #rules = new Map<string, Ignore>();

  constructor(
    private readonly clone: Clone,
    private readonly tree: string,
  ) {}

  /** Adds what is at or under these paths, and what the links there point to. */
  async add(wanted: readonly string[]): Promise<void> {
    const paths = [...new Set(wanted)].filter((path) => isInRepository(path) && !this.paths.has(path));
    if (paths.length === 0) return;
    const above = [...new Set(paths.flatMap(foldersAbove))];
    const ignoreFiles = above.map((folder) => posix.join(folder, IGNORE_FILE));
    this.#watch([...paths, ...ignoreFiles]);
    const listed = await this.clone.list(this.tree, [...paths, ...ignoreFiles]);
    await this.#learnRules(listed);
    // A link or a submodule may stand where a path has a folder.
    const steps = above.some((folder) => folder !== ".")
      ? await this.clone.list(this.tree, above, { shallow: true })
      : [];
    const onTheWay = steps.filter(({ path, kind }) => kind !== "folder" && above.includes(path));
    this.#watch(onTheWay.map(({ path }) => path));

    const fresh = [...listed.filter(({ path }) => !ignoreFiles.includes(path)), ...onTheWay].filter(
      (entry) => !this.chosen.has(entry.path) && !this.#isLeftOut(entry),
    );
    for (const entry of fresh) this.chosen.set(entry.path, entry);
    const links = fresh.filter(({ kind }) => kind === "link");
    const targets = (await this.clone.read(links)).map(String);
    links.forEach((entry, index) => this.chosen.set(entry.path, { ...entry, link: targets[index] }));
    await this.add([...paths.flatMap((path) => this.#behindLinks(path)), ...this.#linkEnds(links, onTheWay)]);
  }

  /** A link on the way to a path brings only that path along, and so does one to a folder above itself. */
  #linkEnds(links: readonly Entry[], onTheWay: readonly Entry[]): string[] {
    return links.flatMap((entry) => {
      const { path, link } = this.chosen.get(entry.path)!;
      const end = posix.join(posix.dirname(path), link!, ".");
      return onTheWay.includes(entry) || link!.startsWith("/") || foldersAbove(path).includes(end) ? [] : end;
    });
  }

  #behindLinks(path: string): string[] {
    const destination = destinationOf(path, this.chosen);
    return "path" in destination ? [destination.path] : [];
  }

  #watch(paths: readonly string[]): void {
    for (const path of paths) this.paths.add(path);
    if (this.paths.size > MOST_PATHS)
      refuse("too-large", `The configuration's modules and links lead to over ${MOST_PATHS} places in the repository.`);
  }

  async #learnRules(entries: readonly Entry[]): Promise<void> {
    const files = entries.filter(
      ({ path, kind }) =>
        kind === "file" && posix.basename(path) === IGNORE_FILE && !this.#rules.has(posix.dirname(path)),
    );
    for (const [index, text] of (await this.clone.read(files)).entries())
      this.#rules.set(
        posix.dirname(files[index].path),
        ignore({ ignoreCase: false, allowRelativePaths: true }).add(String(text)),
      );
  }

  /** The nearest `.terraformignore` that speaks of a path decides. */
  #isLeftOut({ path, kind }: Entry): boolean {
    if (isClutter(path) || isPrivate(path.replace(/(^|\/)\.terraform\/modules\//, "$1"))) return true;
    const verdicts = foldersAbove(path).map((folder) => {
      const inner = folder === "." ? path : path.slice(folder.length + 1);
      return this.#rules.get(folder)?.test(kind === "submodule" ? `${inner}/` : inner);
    });
    return verdicts.find((verdict) => verdict?.ignored || verdict?.unignored)?.ignored ?? false;
  }
}

/** Adds the root module, then the local modules that it calls, and so on. */
async function addModules(selector: Selector, clone: Clone, root: string): Promise<void> {
  const seen = new Set<string>();
  for (let folders = [root]; folders.length > 0;) {
    await selector.add(folders);
    for (const folder of folders) seen.add(folder);
    const own = [...withLinksFollowed(selector.chosen)].filter(
      ([path, { kind }]) => kind === "file" && isConfiguration(path) && folders.includes(posix.dirname(path)),
    );
    const contents = await clone.read(own.map(([, entry]) => entry));
    const called = own.flatMap(([path], index) => localSources(path, contents[index]));
    folders = [...new Set(called)].filter((folder) => !seen.has(folder));
  }
}

async function refuseFolder(clone: Clone, tree: string, folder: string): Promise<never> {
  const paths = (await clone.list(tree, ["."])).map(({ path }) => path).filter(isConfiguration);
  const others = [...new Set(paths.map((path) => posix.dirname(path)))].filter((other) => other !== folder);
  const names = others.slice(0, NAMED_FOLDERS).map((other) => (other === "." ? "the top folder" : other));
  const where =
    names.length > 0
      ? ` There are some in ${names.join(", ")}${others.length > NAMED_FOLDERS ? " and more" : ""}.`
      : "";
  refuse(
    "invalid",
    `${folder === "." ? "The repository's top folder" : `The folder ${folder}`} has no .tf file.${where}`,
  );
}

/** The entries that a workspace plans from. It reads only what it takes to find them. */
export async function selectEntries(
  clone: Clone,
  tree: string,
  { folder, varFiles, paths }: Selection,
): Promise<Readonly<{ entries: Entry[]; footprint: Omit<Footprint, "commit"> }>> {
  const selector = new Selector(clone, tree);
  const variableFiles = varFiles.map((path) => posix.join(folder, path));
  await addModules(selector, clone, folder);
  await selector.add([...variableFiles, ...paths].map(tidy));

  const entries = [...selector.chosen.values()];
  const present = withLinksFollowed(selector.chosen);
  // A submodule in the folder's place has a message of its own, when the files are read.
  if (!entries.some(({ kind }) => kind === "submodule")) {
    if (![...present.keys()].some((path) => isConfiguration(path) && posix.dirname(path) === folder))
      await refuseFolder(clone, tree, folder);
    const missing = variableFiles.find((path) => !present.has(path));
    if (missing) refuse("invalid", `The variable file ${missing} is not there, or .terraformignore lists it.`);
  }
  const watched = [...selector.paths];
  return {
    entries,
    footprint: { paths: watched, listingHash: await listingHash(clone, tree, watched), filesHash: hashOf(entries) },
  };
}
