// For a host that lacks the project's files: `upload` blocks in the place of relative bind mounts.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { childOf, isList, isMapping, type Node } from "@/lib/compose/document";
import type { Entry } from "@/lib/compose/entry";
import { block } from "@/lib/compose/hcl";
import type { Project } from "@/lib/compose/load";
import { projectPath } from "@/lib/compose/paths";
import { HOLE } from "@/lib/compose/variables";
import { isComposeFile } from "@/lib/config/load/file-kinds";

const MAX_UPLOADS = 200;
const MAX_SECRET_BYTES = 64 * 1024;
const ENV_FILE = /(^|\/)\.env(\.[^/]*)?$|\.env$/;
/** What keeps an empty folder in a repository. */
const PLACEHOLDER = /^\.(gitkeep|keep|gitignore)$/;

/** The file or folder that a bind mount names, if it is the project's own and is to be copied. */
export function copiedPath(project: Project, entry: Entry, source: string): string | undefined {
  if (!project.options.uploads) return undefined;
  if (project.variables.current(source).startsWith("~"))
    entry.refuse("is in a home folder, which is not known here. Write its whole path on the Docker host");
  return projectPath(project, entry, source);
}

/** Whether it is a Compose file by its text too, which a `localstack.yml` need not be. */
export const hasServices = (path: string, bytes: Uint8Array | undefined): boolean =>
  isComposeFile(path) && /^["']?(services|include|secrets|volumes)["']?\s*:/m.test(new TextDecoder().decode(bytes));

const childrenOf = (node: Node | undefined): readonly Node[] =>
  node && isMapping(node.value) ? [...node.value.values()] : node && isList(node.value) ? node.value : [];

/** Tells a file by its bytes, which a link to it or a copy of it has too. An empty one has no fingerprint. */
export const fingerprintOf = (bytes: Uint8Array | undefined): string | undefined =>
  bytes?.length ? createHash("sha256").update(bytes).digest("hex") : undefined;

/** The fingerprints of `.env`, each `env_file` and each secret's `file`. Nodes are read, as an entry would count as used. */
function secretFiles({ root, variables, absorbed, documents, options }: Project): Set<string | undefined> {
  const envFiles = childrenOf(childOf(root.node, "services")).flatMap((one) => childrenOf(childOf(one, "env_file")));
  const named = [
    ...envFiles.map((file) => childOf(file, "path") ?? file),
    ...childrenOf(childOf(root.node, "secrets")).flatMap((secret) => childOf(secret, "file") ?? []),
  ].flatMap(({ value, folder }) => (typeof value === "string" ? posix.resolve(folder, variables.current(value)) : []));
  const read = [...absorbed].filter((path) => !documents.has(path));
  return new Set([...new Set([...named, ...read])].flatMap((path) => fingerprintOf(options.source.read(path)) ?? []));
}

/** A text that is secret moves to a sensitive variable, as people who may see a file may not see that. */
function contentOf(project: Project, entry: Entry, path: string, bytes: Uint8Array, name?: string): string[] {
  const text = name && bytes.length <= MAX_SECRET_BYTES && isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined;
  if (name && text !== undefined && !HOLE.test(text)) {
    const hole = project.variables.lift(name, text, entry.node.span);
    project.variables.markSecret(hole);
    project.absorbed.add(path);
    return [`content = ${entry.string(hole)}`];
  }
  project.copied.add(path);
  const from = project.pathExpression(path);
  return [`source = ${from}`, `source_hash = filesha256(${from})`];
}

/** A block for each file at or below `root`. `secret` is the name of the secret that is copied, if it is one. */
export function uploadBlocks(project: Project, entry: Entry, root: string, target: string, secret?: string): string[] {
  const { source } = project.options;
  const secrets = secretFiles(project);
  const blocks: string[] = [];
  let seen = 0;
  function walk(path: string, file: string): void {
    if (++seen > MAX_UPLOADS) entry.refuse(`has more than ${MAX_UPLOADS} files and folders. Build them into an image`);
    for (const name of source.list(path)?.toSorted() ?? []) {
      const inner = posix.join(path, name);
      const isDocument = project.documents.has(inner) || hasServices(inner, source.read(inner));
      if (!PLACEHOLDER.test(name) && !isDocument) walk(inner, posix.join(file, name));
    }
    const bytes = source.read(path);
    if (!bytes) return;
    const isScript = bytes[0] === 0x23 && bytes[1] === 0x21;
    const isSecret = ENV_FILE.test(path) || secrets.has(fingerprintOf(bytes));
    const name = secret ?? (isSecret ? `${posix.basename(path).replace(/^\./, "")}_file` : undefined);
    const content = contentOf(project, entry, path, bytes, name);
    blocks.push(block("upload", [`file = ${entry.string(file)}`, content, isScript && 'permissions = "0755"']));
  }
  walk(root, target);
  return blocks;
}

export function requireUploads(
  project: Project,
  entry: Entry,
  root: string,
  target: string,
  secret?: string,
): string[] {
  const blocks = uploadBlocks(project, entry, root, target, secret);
  if (blocks.length > 0) return blocks;
  const name = posix.relative(project.folder, root);
  entry.refuse(`needs ${name}, which is not among the files. Add it, or write its whole path on the Docker host`);
}
