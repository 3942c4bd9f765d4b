import { createHash } from "node:crypto";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_HOSTS } from "@/lib/config/addresses/provider-source";
import { fail } from "@/lib/hcl/diagnostic";

// A plugin's package, once it is a folder.

const architectures: Record<string, string> = { x64: "amd64", ia32: "386" };
export const platform = `${process.platform.replace("win32", "windows")}_${architectures[process.arch] ?? process.arch}`;

/** A source's full addresses. One without a host may come from either public registry. */
export const addressesOf = (source: string): string[] =>
  source.split("/").length === 3 ? [source] : DEFAULT_HOSTS.map((host) => `${host}/${source}`);

export const typeOf = (address: string): string => address.split("/").at(-1)!;

/** Gives a file's SHA-256, in hex. */
export type FileHasher = (path: string) => Promise<string>;

export const hashFile: FileHasher = async (path) => {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
};

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => name.replaceAll("\\", "/"))
    .sort();

export type Package = Readonly<{
  binary: string;
  binaryHash: string;
  /** The lock file's `h1:` hash, of a list of every file's hash and name. */
  hash: string;
}>;

export async function inspectPackage(folder: string, address: string, hasher = hashFile): Promise<Package> {
  const [names, wanted] = [filesIn(folder), `terraform-provider-${typeOf(address)}`];
  const at = names.findIndex(
    (name) => !name.includes("/") && name.startsWith(wanted) && /^($|[_.])/.test(name.slice(wanted.length)),
  );
  if (at < 0) fail(undefined, "Invalid provider package", `The package of ${address} has no file named ${wanted}.`);
  const hashes: string[] = [];
  for (const name of names) hashes.push(await hasher(join(folder, name)));
  const list = names.map((name, index) => `${hashes[index]}  ${name}\n`).join("");
  return {
    binary: join(folder, names[at]),
    binaryHash: hashes[at],
    hash: `h1:${createHash("sha256").update(list).digest("base64")}`,
  };
}

/** The `h1:` hash of the package in a folder. Undefined if there is none, or it cannot be read. */
export const hashOfPackage = async (
  folder: string,
  address: string,
  hasher?: FileHasher,
): Promise<string | undefined> => (await inspectPackage(folder, address, hasher).catch(() => undefined))?.hash;
