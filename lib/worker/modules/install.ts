// Does for a job what `init` does for a folder: the same files at the same paths, with the same manifest.
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { LRUCache } from "lru-cache";
import { type FileSet, isConfiguration, isSource, type UploadedFile } from "@/lib/config/load/file-kinds";
import { MANIFEST, MODULES_FOLDER, withEntry, withoutSecrets } from "@/lib/config/load/installed-modules";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import type { Evaluator, Job } from "@/lib/jobs/job";
import type { FetchedModule, MissingModule } from "@/lib/jobs/modules";
import type { DiagnosticView } from "@/lib/review/location";
import { db } from "@/lib/server/database/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { withLinksFollowed } from "@/lib/server/uploads/links";
import { readModules, withModules } from "@/lib/server/uploads/manifest";
import { bytesIn, type Download, Downloader, refuseIfTooLarge } from "./downloader";

export type Finder = Pick<Evaluator, "findMissingModules">;
export type Installed = Readonly<{
  /** With the modules among its files. */
  job: Job;
  /** Absent if nothing had to be fetched. */
  modules?: Readonly<{ files: FileSet; fetched: readonly FetchedModule[] }>;
  diagnostics: readonly DiagnosticView[];
}>;

type Options = Readonly<{ kill?: AbortSignal; cache?: LRUCache<string, Download> }>;

/** Each call copies the list of all files so far, so their number needs a bound of its own. */
const MOST_CALLS = 500;
const TOO_MANY = `The server fetches modules for at most ${MOST_CALLS} module blocks. Use for_each, or split the workspace.`;

const addressOf = (key: string): string => key.replace(/[^.]+/g, "module.$&");

/** The modules that a job has so far. */
class Installation {
  readonly fetched: Map<string, FetchedModule>;
  readonly #calls = new Map<string, MissingModule>();

  constructor(
    private readonly job: Job,
    public files: FileSet,
  ) {
    this.fetched = new Map(job.modules?.fetched.map((one) => [one.address, one]));
  }

  allFiles(): FileSet {
    return withModules(this.job.files, this.files);
  }

  refuseIfEndless({ key, source, version }: MissingModule): void {
    if (this.#calls.has(key)) refuse("invalid", `A file or a link is in the way of ${MODULES_FOLDER}. Remove it.`);
    const same = [...this.#calls.values()].find(
      (above) => key.startsWith(`${above.key}.`) && above.source === source && above.version === version,
    );
    if (same)
      fail(
        undefined,
        "Module calls itself",
        `${addressOf(key)} has the same source as ${addressOf(same.key)}, which leads to it. Remove one of the calls.`,
      );
  }

  add(call: MissingModule, { files, subfolder: inside, ...pin }: Download): void {
    const { key, source } = call;
    if (![...withLinksFollowed(files).keys()].some((path) => isConfiguration(path) && posix.dirname(path) === inside))
      refuse("invalid", `${inside === "." ? "Its top folder" : `Its folder ${inside}`} has no .tf file.`);

    const inRoot = (...path: string[]): string => posix.join(this.job.root, ...path);
    const entry = { Key: key, Source: source, Version: pin.version, Dir: posix.join(MODULES_FOLDER, key, inside) };
    const manifest = (this.files.get(inRoot(MANIFEST)) ?? this.job.files.get(inRoot(MANIFEST)))?.content;
    const added = new Map(Array.from(files, ([path, file]) => [inRoot(MODULES_FOLDER, key, path), file]));
    added.set(inRoot(MANIFEST), { content: Buffer.from(withEntry(manifest?.toString(), key, entry)), mode: 0o644 });

    const all = withModules(this.files, added);
    refuseIfTooLarge({ bytes: bytesIn(all), files: all.size });
    this.files = all;
    this.#calls.set(key, call);
    this.fetched.set(addressOf(key), { address: addressOf(key), source: withoutSecrets(source), ...pin });
  }
}

function explain(error: unknown, { source, location }: MissingModule): DiagnosticView {
  const [known] = error instanceof DiagnosticError ? error.diagnostics : [];
  if (known) return { severity: "error", summary: known.summary, detail: withoutSecrets(known.detail), location };
  if (!(error instanceof Refusal)) throw error;
  const detail = `Could not fetch ${withoutSecrets(source)}. ${error.message}`;
  return { severity: "error", summary: "Failed to download module", detail, location };
}

const isNeededToLoad = ([path, { link }]: [string, UploadedFile]): boolean => isSource(path) || link !== undefined;

/** Fetches until nothing is missing, since a module may call others. */
export async function installModules(finder: Finder, job: Job, { kill, cache }: Options): Promise<Installed> {
  const callsModules = [...job.files].some(
    ([path, { content }]) => isConfiguration(path) && content.includes("module"),
  );
  const find = (files: FileSet): Promise<MissingModule[]> =>
    finder.findMissingModules(new Map([...files].filter(isNeededToLoad)), job.root);
  let missing = callsModules ? await find(job.files) : [];
  if (missing.length === 0) return { job, diagnostics: [] };

  const { fetchSeconds } = settings().limits;
  const overdue = AbortSignal.timeout(fetchSeconds * 1000);
  const late = new Refusal(
    "unavailable",
    `All modules together took over ${fetchSeconds} s, the limit that PLANDOCK_MAX_FETCH_SECONDS sets.`,
  );
  const downloader = new Downloader(
    await db().moduleSource.findMany(),
    AbortSignal.any([overdue, ...(kill ? [kill] : [])]),
  );
  const installation = new Installation(job, await readModules(job.modules));
  const diagnostics: DiagnosticView[] = [];
  while (missing.length > 0) {
    const excess = missing.at(Math.max(0, MOST_CALLS - installation.fetched.size));
    if (excess) {
      diagnostics.push(explain(new Refusal("too-large", TOO_MANY), excess));
      break;
    }
    for (const call of missing) {
      // A source that is already fetched waits for nothing, and the worker must renew its leases meanwhile.
      await setImmediate();
      try {
        kill?.throwIfAborted();
        overdue.throwIfAborted();
        installation.refuseIfEndless(call);
        const name = `${call.source} ${call.version}`;
        const download = cache?.get(name) ?? (await downloader.download(call));
        if (!cache?.has(name)) cache?.set(name, download);
        installation.add(call, download);
      } catch (error) {
        kill?.throwIfAborted();
        diagnostics.push(explain(overdue.aborted ? late : error, call));
        // Other calls are still tried, so that one plan names all that an admin must list.
        if (overdue.aborted || (error instanceof Refusal && error.code === "too-large")) break;
      }
    }
    missing = diagnostics.length > 0 ? [] : await find(installation.allFiles());
  }
  const { files, fetched } = installation;
  return {
    job: { ...job, files: installation.allFiles() },
    modules: files.size > 0 ? { files, fetched: [...fetched.values()] } : undefined,
    diagnostics,
  };
}
