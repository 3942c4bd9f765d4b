import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fail } from "@/lib/hcl/diagnostic";
import { unpack } from "./archive";
import { type Variables, missingCliConfig, readCliConfig } from "./cli-config";
import { type FileHasher, type Package, addressesOf, hashFile, hashOfPackage, inspectPackage } from "./package";
import { type Selection, selectPlugin } from "./select";
import type { Signer } from "./signature";

export type Fetched = Package &
  Readonly<{
    /** For a lock file: the package's `h1:`, and each `zh:` that its registry lists. */
    hashes: string[];
    origin: string;
    signer?: Signer;
  }>;

type Options = Readonly<{
  /** The folder to make. Nothing appears there unless it has been verified. */
  into: string;
  /** The package must have one of these, if there are any. */
  hashes?: readonly string[];
  /** Whether a mirror's folder may be linked to, not copied. */
  mayLink?: boolean;
  /** Whether others may be using the folder, so that an equal package in it is left alone. */
  isShared?: boolean;
  hasher?: FileHasher;
}>;

function moveIntoPlace(staged: string, into: string, scratch: string): void {
  try {
    if (fs.lstatSync(into, { throwIfNoEntry: false })) fs.renameSync(into, join(scratch, "replaced"));
    fs.renameSync(staged, into);
  } catch (thrown) {
    // Another process may have installed it in between.
    if (!["ENOTEMPTY", "EEXIST"].includes((thrown as NodeJS.ErrnoException).code!)) throw thrown;
  }
}

export async function installPlugin({ origin, address, version }: Selection, options: Options): Promise<Fetched> {
  const { hashes: pinned = [], mayLink, isShared, hasher } = options;
  const into = resolve(options.into);
  fs.mkdirSync(dirname(into), { recursive: true });
  const scratch = fs.mkdtempSync(`${into}.part-`);
  try {
    const staged = join(scratch, "package");
    const {
      folder,
      zip,
      promised = [],
      release,
    } = await origin.deliver(address, version, join(scratch, "package.zip"));
    const own = zip ? [`zh:${await hashFile(zip)}`] : [];
    function check(expected: readonly string[], whose: string): void {
      if (expected.length === 0 || expected.some((hash) => own.includes(hash))) return;
      fail(
        undefined,
        "Failed to verify provider",
        `${address} ${version} from ${origin.name} was not installed: it matches no checksum ${whose}.`,
      );
    }
    if (release) check(promised, release.signer ? "that was signed" : "that the registry lists");
    if (zip) await unpack(zip, "zip", staged);
    else if (mayLink) fs.symlinkSync(folder!, staged, "junction");
    else fs.cpSync(folder!, staged, { recursive: true, dereference: true });
    const found = await inspectPackage(staged, address, hasher);
    own.push(found.hash);
    check(promised, "that the mirror lists");
    check(pinned, "that was recorded for this version");
    // A zip that was made on Windows has no modes.
    if (zip || !mayLink) fs.chmodSync(found.binary, 0o755);
    // A mirror may be the very folder that is installed into.
    const isThere = folder === into || (isShared && (await hashOfPackage(into, address, hasher)) === found.hash);
    if (!isThere) moveIntoPlace(staged, into, scratch);
    const hashes = [found.hash, ...(release?.hashes ?? [])];
    return {
      ...found,
      binary: join(into, basename(found.binary)),
      hashes,
      origin: origin.name,
      signer: release?.signer,
    };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

type Request = Pick<Options, "into" | "hashes"> & Readonly<{ source: string; version: string; env: Variables }>;

/** Fetches and verifies one release, from a registry or from the mirrors of the CLI configuration. Throws a DiagnosticError. */
export async function fetchPlugin({ source, version, env, ...options }: Request): Promise<Fetched> {
  // Nobody would see a warning here, and the file may be what keeps the server to a mirror.
  const missing = missingCliConfig(env);
  if (missing) fail(undefined, missing.summary, missing.detail);
  return installPlugin(await selectPlugin(readCliConfig(env), addressesOf(source), { pins: [], version }), options);
}
