// Reads a repository's refs, commits and files. It knows nothing of workspaces.
import { LRUCache } from "lru-cache";
import { remember } from "@/lib/collections/maps";
import { Refusal, refuse } from "@/lib/server/errors";
import type { Commit } from "@/lib/server/git/origin";
import type { Remote } from "@/lib/server/git/remote";
import { isRefName } from "@/lib/server/git/url";
import { settings } from "@/lib/server/settings";
import { whyTooLarge } from "@/lib/server/uploads/rules";
import { type Git, withGit } from "./session";

const MB = 2 ** 20;
/** Up to this size, one fetch brings everything. A larger repository gives its trees, and then the files that are read. */
const SMALL_BYTES = 8 * MB;
/** A server that cannot leave files out sends the folders that no one reads too. */
const UPLOADS_IN_A_FETCH = 5;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin", "origin"];
const WITHOUT_FILES = "--filter=blob:none";

const largeUrls = new LRUCache<string, true>({ max: 1000 });

export type Entry = Readonly<{
  path: string;
  id: string;
  kind: "file" | "link" | "folder" | "submodule";
  mode: number;
}>;

const KINDS: Record<string, Entry["kind"]> = { "040000": "folder", "120000": "link", "160000": "submodule" };

const linesOf = (output: Buffer, end = "\n"): string[] => String(output).split(end).filter(Boolean);
const mostDownload = (): number => UPLOADS_IN_A_FETCH * settings().limits.uploadMb * MB;
const isTooLarge = (error: unknown): boolean => error instanceof Refusal && error.code === "too-large";

/** Commit ids by full name, such as `refs/heads/main`. `head` is the default branch's, which `only` leaves out. */
export async function listRefs(
  remote: Remote,
  { only, signal }: Readonly<{ only?: "heads" | "tags"; signal?: AbortSignal }> = {},
): Promise<Readonly<{ refs: ReadonlyMap<string, string>; head?: string }>> {
  const args = ["ls-remote", only ? `--${only}` : "--symref", "origin"];
  const output = await withGit(remote, signal, (git) => git(args, { download: 0 }));
  const pairs = linesOf(output).map((line) => line.split("\t").reverse() as [string, string]);
  return {
    refs: new Map(pairs.filter(([, id]) => !id.startsWith("ref: "))),
    head: /^ref: (\S+)\tHEAD$/m.exec(String(output))?.[1],
  };
}

/** A shallow copy of some refs. A `tree` is the id of a commit or of a tree, such as a merge gives. */
export class Clone {
  /** The commit of each ref that was asked for, in their order. */
  commits: readonly string[] = [];
  #sizes?: Map<string, number>;
  /** A tree never changes, and finding a workspace's files asks the same of it several times. */
  readonly #listings = new LRUCache<string, Promise<Buffer>>({ max: 2 });
  /** Set within `each`, which fetches for all of its items at once. */
  #waitFor?: (ids: readonly string[]) => Promise<void>;

  constructor(
    readonly git: Git,
    private readonly refs: readonly string[],
    private readonly isPartial: boolean,
  ) {}

  async fetch(depth: number, download = mostDownload()): Promise<void> {
    const names = this.refs.map((_, index) => `refs/fetched/${index}`);
    // Once they are known, commits stand for their refs, which may have moved since.
    const input = this.refs.map((ref, index) => `+${this.commits[index] ?? ref}:${names[index]}\n`).join("");
    await this.git([...FETCH, `--depth=${depth}`, ...(this.isPartial ? [WITHOUT_FILES] : [])], { input, download });
    this.commits = linesOf(await this.git(["rev-parse", ...names.map((name) => `${name}^{commit}`)]));
    this.#sizes = undefined;
  }

  /** Fetches more history. False if that is too large. */
  deepen(depth: number): Promise<boolean> {
    return this.fetch(depth).then(
      () => true,
      (error: unknown) => (isTooLarge(error) ? false : Promise.reject(error)),
    );
  }

  /** The fetched commits that lead to this one. `isWhole` if they go back to the first. */
  async history(commit: string): Promise<Readonly<{ ids: ReadonlySet<string>; isWhole: boolean }>> {
    const isShallow = String(await this.git(["rev-parse", "--is-shallow-repository"])).trim() === "true";
    const roots = isShallow ? linesOf(await this.git(["rev-list", "--max-parents=0", commit])) : [];
    let isWhole = true;
    // Git may call a first commit shallow too, if the depth just reaches it.
    for (const root of roots)
      isWhole &&= !/^tree \w+\nparent /.test(String(await this.git(["cat-file", "commit", root])));
    return { ids: new Set(linesOf(await this.git(["rev-list", commit]))), isWhole };
  }

  /** The commits that `revisions` name and that change one of `paths`, newest first. With no paths, all of them. */
  async log(revisions: readonly string[], paths: readonly string[] = []): Promise<Commit[]> {
    const format = "--format=%x00%H%x00%s%x00%an%x00%ae%x00%(trailers:key=Co-authored-by,valueonly,separator=%x20)";
    const files = paths.length > 0 ? ["-c", "--name-only", "--no-renames"] : [];
    const output = await this.git(["log", "-z", format, ...files, ...revisions, "--", ...paths]);
    const commits = `\0${output}`
      .split(/\0(?=\0[\da-f]{40}\0)/)
      .slice(1)
      .map((record): Commit => {
        const [, id, subject, author, email, others, ...changed] = record.split("\0");
        const emails = [email, ...Array.from(others.matchAll(/<([^<>\s]+)>/g), ([, one]) => one)];
        return {
          id,
          subject: subject.slice(0, 200),
          author: author.slice(0, 200),
          emails: emails.map((one) => one.toLowerCase()),
          paths: changed.map((path) => path.replace(/^\n/, "")).filter(Boolean),
        };
      });
    // A merge that only joins its parents' changes has none of its own.
    return commits.filter((commit) => paths.length === 0 || commit.paths.length > 0);
  }

  /** All that is at or under these paths, or with `shallow` just what is at them. */
  async list(tree: string, paths: readonly string[], { shallow = false } = {}): Promise<Entry[]> {
    const args = ["ls-tree", "-z", ...(shallow ? [] : ["-r"]), tree, "--", ...paths];
    const output = await remember<string, Promise<Buffer>>(this.#listings, args.join("\0"), () => this.git(args));
    return linesOf(output, "\0").map((line) => {
      const [, mode, id, path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line)!;
      return { path, id, kind: KINDS[mode] ?? "file", mode: parseInt(mode, 8) & 0o777 };
    });
  }

  /** The contents of files and the targets of links. It refuses what would not fit in an upload, before it reads any. */
  async read(entries: readonly Entry[]): Promise<Buffer[]> {
    const { limits } = settings();
    const check = (size: Readonly<{ files?: number; bytes?: number }>): void => {
      const reason = whyTooLarge(limits, size);
      if (reason) refuse("too-large", `The files are too large. ${reason} List them in .terraformignore.`);
    };
    check({ files: entries.length });
    if (entries.length === 0) return [];
    const sizes = await this.#sizesOf(entries.map(({ id }) => id));
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    check({ bytes });
    const input = entries.map(({ id }) => `${id}\n`).join("");
    const output = await this.git(["cat-file", "--batch"], { input, mostBytes: bytes + 100 * entries.length });
    let end = -1;
    return sizes.map((size) => {
      const start = output.indexOf("\n", end + 1) + 1;
      return output.subarray(start, (end = start + size));
    });
  }

  /**
   * Works on one item at a time, and turns to the next whenever one needs files that a large repository has not sent.
   * All that they need is then fetched at once, so more items cost no more fetches. The first failure is thrown last.
   */
  async each<Item>(items: readonly Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
    const failures: unknown[] = [];
    const waiting: Readonly<{ ids: readonly string[]; resume(fetched: Promise<void>): void }>[] = [];
    let endTurn: () => void;
    this.#waitFor = (ids) => new Promise((resume) => (waiting.push({ ids, resume }), endTurn()));
    const start = (item: Item): unknown =>
      work(item)
        .catch((error: unknown) => failures.push(error))
        .finally(() => endTurn());
    for (let turns = items.map((item) => () => start(item)); turns.length > 0;) {
      for (const turn of turns) await new Promise<void>((resolve) => ((endTurn = resolve), turn()));
      const round = waiting.splice(0);
      // If it is all too large together, each fetches its own, and only the one at fault is refused.
      const fetched = this.#fetchFiles(round.flatMap(({ ids }) => ids)).catch((error: unknown) => {
        if (!isTooLarge(error)) throw error;
      });
      await Promise.allSettled([fetched]);
      turns = round.map(
        ({ resume }) =>
          () =>
            resume(fetched),
      );
    }
    this.#waitFor = undefined;
    if (failures.length > 0) throw failures[0];
  }

  /** Of the objects that `input` names, or else of all that have been fetched. */
  async #measure(input?: string): Promise<[string, number][]> {
    const which = input ? [] : ["--batch-all-objects", "--unordered"];
    const output = await this.git(["cat-file", "--batch-check=%(objectname) %(objectsize)", ...which], { input });
    return linesOf(output).map((line) => [line.split(" ")[0], Number(line.split(" ")[1])]);
  }

  /** Fetches those that are missing, all at once: left to itself, git would ask for them one by one. */
  async #fetchFiles(ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const sizes = (this.#sizes ??= new Map(await this.#measure()));
    const input = [...new Set(ids)].flatMap((id) => (sizes.has(id) ? [] : `${id}\n`)).join("");
    if (!input) return;
    await this.git([...FETCH, WITHOUT_FILES], { input, download: mostDownload() });
    for (const [id, size] of await this.#measure(input)) sizes.set(id, size);
  }

  async #sizesOf(ids: readonly string[]): Promise<number[]> {
    const sizes = (this.#sizes ??= new Map(await this.#measure()));
    if (ids.some((id) => !sizes.has(id))) await this.#waitFor?.(ids);
    await this.#fetchFiles(ids);
    return ids.map((id) => this.#sizes!.get(id)!);
  }
}

type Wanted = Readonly<{
  /** Names of refs, or commit ids. */ refs: readonly string[];
  depth?: number;
  signal?: AbortSignal;
}>;

/** The clone lasts as long as `work`. If its history makes it too large, it has only the refs' own commits. */
export async function withClone<Result>(
  remote: Remote,
  { refs, depth = 1, signal }: Wanted,
  work: (clone: Clone) => Promise<Result>,
): Promise<Result> {
  for (const ref of refs)
    if (!isRefName(ref)) refuse("invalid", `${JSON.stringify(ref)} is not a name that git allows.`);
  const attempts = [
    ...(largeUrls.has(remote.url) ? [] : [{ depth, isPartial: false }]),
    ...Array.from(new Set([depth, 1]), (depth) => ({ depth, isPartial: true })),
  ];
  for (;;) {
    const { depth, isPartial } = attempts.shift()!;
    const done = await withGit(remote, signal, async (git) => {
      const clone = new Clone(git, refs, isPartial);
      try {
        await clone.fetch(depth, Math.min(isPartial ? Infinity : SMALL_BYTES, mostDownload()));
      } catch (error) {
        if (isTooLarge(error) && attempts.length > 0) return undefined;
        throw error;
      }
      return { result: await work(clone) };
    });
    if (done) return done.result;
    largeUrls.set(remote.url, true);
  }
}
