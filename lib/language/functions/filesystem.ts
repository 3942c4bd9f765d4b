import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { checkLimit } from "@/lib/hcl/limits";
import type { Context } from "@/lib/language/context";
import type { FileInfo, Files } from "@/lib/language/files";
import { set } from "@/lib/values/set";
import { t } from "@/lib/values/type";
import { string } from "@/lib/values/value";
import { failFunction, failQuoting, fn, orFail, type TerraformFunction } from "./define";
import { library } from "./libraries";
import { onText } from "./strings";

function expandHome(path: string, { home }: Files): string {
  if (!path.startsWith("~")) return path;
  if (!/^~(\/|$)/.test(path)) failFunction("another user's home folder cannot be expanded");
  return cleaned(
    posix.join(
      home ?? failFunction('"~" has no meaning on the server; upload the file and use a relative path'),
      path.slice(1),
    ),
  );
}

const cleaned = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, "");

function filesOf({ scope, template }: Context): Files {
  return template === "string"
    ? failFunction("a template rendered by templatestring() cannot read files")
    : scope.files;
}

function stat(path: string, files: Files): FileInfo | undefined {
  const expanded = expandHome(path, files);
  return orFail(() => files.stat(expanded));
}

export function readFile(path: string, context: Context, argumentIfMissing?: number): Buffer {
  const files = filesOf(context);
  if (!stat(path, files)) {
    failQuoting(
      `there is no file "${path}"; it must exist before the plan, not be made by a resource`,
      argumentIfMissing,
    );
  }
  return orFail(() => files.read(expandHome(path, files)), argumentIfMissing);
}

export const onFile = (change: (content: Buffer) => string, blame: "argument" | "call"): TerraformFunction =>
  fn({ path: t.string }, t.string, ({ path }, context) =>
    change(readFile(path, context, blame === "argument" ? 0 : undefined)),
  );

function glob(directory: string, written: string, files: Files): string[] {
  const pattern = posix.join(".", written);
  const options = { dot: true, nonegate: true, noextglob: true, strictBrackets: true, posix: true };
  // In Terraform's patterns "()+|" and the "!" of "[!" are plain, and "**" is "*" unless it is a whole segment.
  const translated = pattern
    .replace(/\\.|([()+|!])/g, (found, plain?: string) => (plain ? `\\${plain}` : found))
    .split("/")
    .map((segment) => (segment === "**" ? segment : segment.replace(/\*+/g, "*")));
  const isMatch = orFail(() => library("picomatch")(translated.join("/"), options));
  const segments = pattern.split("/");
  const fixed = segments.findIndex((segment) => /[*?[{\\]/.test(segment));
  const deepest = pattern.includes("**") ? Infinity : segments.length;
  // A pattern that names state files, as for terraform_remote_state, gets them.
  const isLeftOut = (path: string): boolean =>
    files.isOwn(path) && !(pattern.includes("tfstate") && posix.basename(path).includes(".tfstate"));
  const found: string[] = [];
  const visit = (path: readonly string[]): void => {
    checkLimit("nesting", path.length);
    const [relative, whole] = [path.join("/"), posix.join(directory, ...path)];
    const kind = orFail(() => files.stat(whole))?.kind;
    if (kind === "file" && relative !== "" && isMatch(relative)) checkLimit("elements", found.push(relative));
    if (kind !== "directory" || path.length >= deepest) return;
    for (const name of orFail(() => files.list(whole))) if (!isLeftOut(posix.join(whole, name))) visit([...path, name]);
  };
  visit(fixed < 0 ? segments : segments.slice(0, fixed));
  return found;
}

export const fileFunctions = {
  basename: onText((path) => (path === "" ? "." : posix.basename(path) || "/")),
  dirname: onText((path) => cleaned(path.slice(0, path.lastIndexOf("/") + 1))),
  abspath: fn({ path: t.string }, t.string, ({ path }, { scope }) => posix.resolve(scope.files.cwd, path)),
  pathexpand: fn({ path: t.string }, t.string, ({ path }, { scope }) => expandHome(path, scope.files)),
  file: onFile(
    (content) => (isUtf8(content) ? content.toString() : failFunction("the file is not UTF-8 text; use filebase64()")),
    "argument",
  ),
  filebase64: onFile((content) => content.toString("base64"), "argument"),
  fileexists: fn({ path: t.string }, t.bool, ({ path }, context) => {
    const kind = stat(path, filesOf(context))?.kind;
    return kind === "directory" ? failFunction("the path is a folder, not a file") : kind === "file";
  }),
  "provider::local::direxists": fn({ path: t.string }, t.bool, ({ path }, context) => {
    const kind = stat(path, filesOf(context))?.kind;
    return kind === "file" ? failFunction("the path is a file, not a folder", 0) : kind === "directory";
  }),
  fileset: fn({ path: t.string, pattern: t.string }, t.set(t.string), ({ path, pattern }, context) =>
    set(t.string, glob(path, pattern, filesOf(context)).map(string)),
  ),
};
