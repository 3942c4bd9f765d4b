import { posix } from "node:path";
import { groupBy } from "@/lib/collections/maps";
import { takeContent } from "@/lib/config/blocks/body";
import { type Folder, secretParts } from "@/lib/config/graph/passed-on";
import { type FileSet, isConfiguration, isLocalSource } from "@/lib/config/load/file-kinds";
import { parseSource } from "@/lib/config/load/folder";
import { isInManifest, MANIFEST } from "@/lib/config/load/installed-modules";
import { Report } from "@/lib/config/report";
import type { Block } from "@/lib/hcl/ast";
import { sourceFile } from "@/lib/hcl/text";

/** The variables whose defaults are secret, by folder. With `isPartial`, a file that does not parse may make others so. */
export type SecretVariables = Readonly<{ byFolder: ReadonlyMap<string, ReadonlySet<string>>; isPartial: boolean }>;

const SHAPE = {
  blocks: { variable: ["name"], locals: [], module: ["name"], output: ["name"], resource: ["type", "name"] },
};

const isManifest = (path: string): boolean => `/${path}`.endsWith(`/${MANIFEST}`);

/** The files that `findSecretVariables` reads. */
export const tellsOfSecrets = (path: string): boolean => isConfiguration(path) || isManifest(path);

function literalOf({ body }: Block, name: string): string {
  const value = body.attributes.get(name)?.value;
  return value?.kind === "literal" ? String(value.value) : "";
}

/** `init` puts a fetched module in a folder that is named for the calls that lead to it. */
function calleesOf(directory: string, call: Block, fetched: ReadonlyMap<string, string[]>): string[] {
  const path = literalOf(call, "source");
  return isLocalSource(path)
    ? [posix.join(directory, path.replaceAll("\\", "/"), ".")]
    : (fetched.get(call.labels[0].text) ?? []);
}

const callNameOf = (directory: string): string =>
  directory.match(/(?:^|\/)\.terraform\/modules\/(?:[^/]*\.)?([^/.]+)/)?.[1] ?? "";

/** The files are only parsed. Evaluating a user's text is the worker's job, under its limits. */
export function findSecretVariables(files: FileSet): SecretVariables {
  const sources = [...files].filter(([path]) => isConfiguration(path));
  if (!sources.some(([, { content }]) => ["sensitive", "ephemeral", "module"].some((word) => content.includes(word))))
    return { byFolder: new Map(), isPartial: false };
  const report = new Report();
  const byDirectory = groupBy(sources, ([path]) => posix.dirname(path));
  const fetched = groupBy(byDirectory.keys(), callNameOf);
  const manifests = [...files].filter(([path]) => isManifest(path));
  // The modules at hand may be those of earlier files, which had another source or version under the same name.
  function isUnread(call: Block): boolean {
    const [name, source, version] = [call.labels[0].text, literalOf(call, "source"), literalOf(call, "version")];
    if (isLocalSource(source)) return false;
    return !fetched.has(name) || !manifests.some(([, { content }]) => isInManifest(content, name, { source, version }));
  }
  const folders = Array.from(byDirectory, ([directory, inFolder]): [string, Folder] => {
    const blocks = inFolder.flatMap(
      ([path, { content }]) =>
        report.attempt(() => takeContent(parseSource(sourceFile(path, content)), SHAPE, report).blocks) ?? [],
    );
    return [directory, { blocks, isUnread, callees: (call) => calleesOf(directory, call, fetched) }];
  });
  const found = Array.from(
    secretParts(new Map(folders)),
    ([folder, parts]) => [folder, new Set(parts.keys())] as const,
  );
  return { byFolder: new Map(found), isPartial: report.diagnostics.length > 0 };
}
