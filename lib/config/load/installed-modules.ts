import { DEFAULT_HOSTS } from "@/lib/config/addresses/provider-source";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import type { Files } from "@/lib/language/files";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "@/lib/values/json";
import { opened } from "./folder";
import { admits } from "./versions";

export const MODULES_FOLDER = ".terraform/modules";
export const MANIFEST = `${MODULES_FOLDER}/modules.json`;

export type ManifestEntry = Readonly<{ Key: string; Source: string; Version?: string; Dir: string }>;

const entriesOf = (manifest: Json): JsonObject[] =>
  isJsonObject(manifest) && isJsonArray(manifest.Modules) ? manifest.Modules.filter(isJsonObject) : [];

/** A manifest in Terraform's format, with this entry for the key, or with none. */
export function withEntry(manifest: string | undefined, key: string, entry?: ManifestEntry): string {
  const others = entriesOf(JSON.parse(manifest ?? "{}")).filter(({ Key }) => Key !== key);
  return JSON.stringify({ Modules: entry ? [...others, entry] : others });
}

/** A call to a module that is not a local folder. `key` joins the names of the calls that lead to it with dots. */
export type RemoteModule = Readonly<{ key: string; source: string; version?: string; span: Span }>;

/** Reads `[HOST/]NAMESPACE/NAME/SYSTEM[//SUBFOLDER]`. */
export function parseRegistrySource(source: string): { host: string; name: string; subfolder: string } | undefined {
  const [, host = DEFAULT_HOSTS[0], name, subfolder = ""] =
    /^(?:(\w[\w.-]*(?::\d+)?)\/)?([\w-]+\/[\w-]+\/\w+)(?:\/\/(.*))?$/.exec(source) ?? [];
  return name && !["github.com", "bitbucket.org"].includes(host)
    ? { host: host.toLowerCase(), name, subfolder }
    : undefined;
}

/** Terraform writes a source out in full, so the two are compared without what it adds. */
const essence = (source: string): string =>
  source
    .replace(/^git::|^registry\.(terraform\.io|opentofu\.org)\//, "")
    .replace(/^\w+:\/\//, "")
    .replace(/\.git(?=$|[/?])/, "")
    .replace(/\W+/g, "/");

const serves = (entry: JsonObject, { source, version }: Pick<RemoteModule, "source" | "version">): boolean =>
  essence(String(entry.Source)) === essence(source) &&
  (!version || admits("module", [{ text: version }], String(entry.Version)));

/** Whether a manifest has this source and version for a call of that name, in whichever module. A broken one has none. */
export function isInManifest(manifest: Buffer, name: string, call: Pick<RemoteModule, "source" | "version">): boolean {
  try {
    const entries = entriesOf(JSON.parse(String(manifest)));
    return entries.some((entry) => String(entry.Key).split(".").at(-1) === name && serves(entry, call));
  } catch {
    return false;
  }
}

/** The folder that `init` fetched the module into, unless it has not, or the source or the version has changed since. */
export function installedDirectory(files: Files, { key, source, version }: RemoteModule): string | undefined {
  if (!files.stat(MANIFEST)) return undefined;
  const manifest = opened<Json>("Failed to read module manifest", () => JSON.parse(files.read(MANIFEST).toString()));
  const entry = entriesOf(manifest).find((one) => one.Key === key && serves(one, { source, version }));
  const directory = entry && String(entry.Dir).replaceAll("\\", "/");
  return directory && opened("Unreadable module directory", () => files.stat(directory)) ? directory : undefined;
}

/** A source may carry a password, or a token in its query. */
export const withoutSecrets = (text: string): string =>
  text.replace(/\/\/[^/@\s]+@/g, "//").replace(/([?&](?!ref=)[\w-]+=)[^&\s]+/g, "$1…");

export function failNotInstalled({ source, span }: RemoteModule): never {
  const detail = `${withoutSecrets(source)} has not been fetched. Run "plandock init".`;
  fail(span, "Module not installed", detail);
}
