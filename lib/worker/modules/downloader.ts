// Every request that the server makes for a module. Each address is checked against the admins' list first.
import { join, posix } from "node:path";
import { remember } from "@/lib/collections/maps";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { parseRegistrySource } from "@/lib/config/load/installed-modules";
import {
  type ArchiveSource,
  type GitSource,
  parseArchiveSource,
  parseGitSource,
} from "@/lib/config/load/module-sources";
import { fail } from "@/lib/hcl/diagnostic";
import type { FetchedModule, MissingModule } from "@/lib/jobs/modules";
import { locateModule } from "@/lib/providers/plugin/install/module-registry";
import { hashFile } from "@/lib/providers/plugin/install/package";
import { download, type Guard } from "@/lib/providers/plugin/install/web";
import type { ModuleSource } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { credentialOf, type Remote } from "@/lib/server/git/remote";
import { findListed, formatAddress, parseAddress } from "@/lib/server/modules/addresses";
import { settings } from "@/lib/server/settings";
import { unpack } from "@/lib/server/uploads/archives";
import { Collector } from "@/lib/server/uploads/collector";
import { whyTooLarge } from "@/lib/server/uploads/rules";
import { type Clone, withClone } from "@/lib/worker/git/clone";
import { readEntries } from "@/lib/worker/git/files";
import { inPrivateFolder } from "@/lib/worker/git/program";
import { selectEntries } from "@/lib/worker/git/selection";

const SEARCHED_COMMITS = 1000;
const TOKEN_ADVICE = "An admin can give its source a token, under Settings › Modules";

/** A whole repository or archive, since a module may read what lies beside its own folder. */
type Package = Pick<FetchedModule, "commit" | "checksum"> & Readonly<{ files: FileSet }>;

export type Download = Package & Readonly<{ subfolder: string; version?: string }>;

export const bytesIn = (files: FileSet): number =>
  [...files.values()].reduce((sum, { content }) => sum + content.length, 0);

export function refuseIfTooLarge(size: Readonly<{ bytes: number; files: number }>): void {
  const reason = whyTooLarge(settings().limits, size);
  if (reason) refuse("too-large", `All modules together are held to the limits of an upload. ${reason}`);
}

function folderAt(...steps: string[]): string {
  const folder = posix.join(".", ...steps, ".");
  return /^\.\.(\/|$)/.test(folder) ? refuse("invalid", "Its subfolder is outside the repository.") : folder;
}

async function readRepository(remote: Remote, { ref, subfolder }: GitSource, signal: AbortSignal): Promise<Package> {
  async function read(clone: Clone, commit = clone.commits[0]): Promise<Package> {
    const selection = { folder: subfolder, varFiles: [], paths: ["."] };
    return { commit, files: await readEntries(clone, (await selectEntries(clone, commit, selection)).entries) };
  }
  try {
    return await withClone(remote, { refs: [ref || "HEAD"], signal }, read);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "not-found" && ref && /^[\da-f]{7,39}$/.test(ref))) throw error;
    // A remote gives a commit only for its whole id.
    return withClone(remote, { refs: ["HEAD"], depth: SEARCHED_COMMITS, signal }, async (clone) => {
      const found = [...(await clone.history(clone.commits[0])).ids].filter((id) => id.startsWith(ref));
      if (found.length === 1) return read(clone, found[0]);
      refuse("not-found", `${ref} names no one recent commit of the default branch. Write the commit's whole id.`);
    });
  }
}

function readArchive({ url, format }: ArchiveSource, guard: Guard): Promise<Package> {
  return inPrivateFolder(async (folder) => {
    const [name, collector] = [`module.${format}`, new Collector()];
    const path = join(folder, name);
    await download(url, path, guard, settings().limits.uploadMb * 2 ** 20);
    await unpack(path, name, collector);
    return { checksum: `sha256:${await hashFile(path)}`, files: collector.finish() };
  });
}

/** Fetches each thing once, so that all the calls to one branch or constraint get the same files. */
export class Downloader {
  readonly #packages = new Map<string, Promise<Package>>();
  readonly #releases = new Map<string, ReturnType<typeof locateModule>>();
  readonly #held = { bytes: 0, files: 0 };

  constructor(
    private readonly sources: readonly ModuleSource[],
    private readonly signal: AbortSignal,
  ) {}

  async download({ source, version: constraint }: MissingModule): Promise<Download> {
    const registry = parseRegistrySource(source);
    if (!registry) return this.#fetch(source, "The module is at");
    const { host, name } = registry;
    const { version, location } = await remember(this.#releases, `${host}/${name} ${constraint}`, () => {
      const guard = this.#registryGuard(host, name);
      return locateModule({ service: () => undefined, token: () => guard }, registry, { version: constraint });
    });
    const found = await this.#fetch(location, `${host} keeps version ${version} at`, registry.subfolder);
    return { ...found, version };
  }

  /** `lead` says how the address came up. */
  #listed(text: string, lead: string): ModuleSource {
    const address =
      parseAddress(text) ??
      fail(
        undefined,
        "Unsupported module source",
        `${lead} an address that the server does not fetch from. It takes HTTPS, SSH and HTTP, with no ".." and no password: a credential belongs under Settings › Modules.`,
      );
    return (
      findListed(this.sources, address) ??
      fail(
        undefined,
        "Module source not allowed",
        `${lead} ${formatAddress(address)}, which is not listed. An admin can add that address, or a folder above it, under Settings › Modules.`,
      )
    );
  }

  #guard(sourceOf: (url: URL) => ModuleSource): Guard {
    const tokenFor = (url: URL): string | undefined => credentialOf(sourceOf(url)).token;
    return { tokenFor, signal: this.signal, tokenAdvice: TOKEN_ADVICE };
  }

  /** Listing a module allows the requests about it to its own registry. */
  #registryGuard(host: string, name: string): Guard {
    const source = this.#listed(`https://${host}/${name}`, "The module is at");
    return this.#guard(({ origin, pathname }) =>
      origin === new URL(source.address).origin &&
      (pathname === "/.well-known/terraform.json" || pathname.includes(`/${name}/`))
        ? source
        : this.#listed(origin + pathname, `${host} sends the server on to`),
    );
  }

  /** A package stays in memory even if no module turns out to be in it, so it counts as it comes. */
  #package(name: string, read: () => Promise<Package>): Promise<Package> {
    return remember(this.#packages, name, async () => {
      const found = await read();
      this.#held.bytes += bytesIn(found.files);
      this.#held.files += found.files.size;
      refuseIfTooLarge(this.#held);
      return found;
    });
  }

  async #fetch(location: string, lead: string, inner = ""): Promise<Download> {
    const git = parseGitSource(location);
    if (git) {
      const source = this.#listed(git.url, lead);
      const remote = { ...credentialOf(source), url: git.url, hostKey: source.hostKey };
      const subfolder = folderAt(git.subfolder, inner);
      const read = (): Promise<Package> => readRepository(remote, { ...git, subfolder }, this.signal);
      return { ...(await this.#package(`${git.url} ${git.ref}`, read)), subfolder };
    }
    const archive =
      parseArchiveSource(location) ??
      fail(
        undefined,
        "Unsupported module source",
        `${lead} an address that is no git repository, .zip or .tar.gz. Copy the module in among your own files.`,
      );
    const guard = this.#guard((url) =>
      this.#listed(url.origin + url.pathname, url === archive.url ? lead : "The download is redirected to"),
    );
    const found = await this.#package(archive.url.href, () => readArchive(archive, guard));
    // An archive of a repository has one folder, whose name its address need not know.
    const [first = ""] = found.files.keys();
    return {
      ...found,
      subfolder: folderAt(
        archive.subfolder.replace(/^\*/, () => first.split("/")[0]),
        inner,
      ),
    };
  }
}
