import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { posix } from "node:path";
import { print } from "@/lib/cli/terminal";
import type { RemoteModule } from "@/lib/config/installed-modules";
import { missingModules } from "@/lib/config/load";
import { fail } from "@/lib/hcl/diagnostic";
import { diskFiles, readIfPresent, writeAtomically } from "./disk";

const modulesFolder = ".terraform/modules";
const manifestPath = `${modulesFolder}/modules.json`;

type Manifest = { Modules: { Key: string; Source: string; Dir: string }[] };
type GitSource = Readonly<{ url: string; subfolder: string; ref?: string }>;

/** Reads `git::URL//SUBFOLDER?ref=REF`, and the short forms for GitHub, Bitbucket and scp-style addresses. */
export function parseGitSource(source: string): GitSource | undefined {
  const [address, query] = source.split("?");
  const isShort = /^(github\.com|bitbucket\.org)\//.test(address);
  if (!isShort && !/^git(::|@)/.test(address)) return undefined;
  const [url, subfolder = ""] = address.replace(/^git::/, "").split(/(?<![:/])\/\//);
  const ref = new URLSearchParams(query).get("ref") ?? undefined;
  if (!isShort) return { url, subfolder, ref };
  const [host, owner, repository, ...inside] = url.split("/");
  return {
    url: `https://${host}/${owner}/${repository}`,
    subfolder: [...inside, subfolder].filter(Boolean).join("/"),
    ref,
  };
}

const withoutLogin = (text: string): string => text.replace(/\/\/[^/@\s]+@/g, "//");

function fetchModule({ key, source, span }: RemoteModule): string {
  const { url, subfolder, ref } =
    parseGitSource(source) ??
    fail(
      span,
      "Unsupported module source",
      "Plandock takes modules from local paths and from git. Use a git:: address, or copy the module into this folder.",
    );
  const failed = (reason: string): never =>
    fail(span, "Failed to download module", withoutLogin(`Could not fetch ${source}: ${reason}`));
  function git(...words: string[]): void {
    const { status, stderr, error } = spawnSync("git", words, {
      encoding: "utf8",
      stdio: ["inherit", "ignore", "pipe"],
    });
    if (status !== 0)
      failed(
        error ? `${error.message}. Install git.` : `${stderr.trim()}\n\nCheck the address, the ref and your access.`,
      );
  }

  const folder = `${modulesFolder}/${key}`;
  const directory = posix.join(folder, subfolder);
  if (!`${directory}/`.startsWith(`${folder}/`)) failed("its subfolder is outside the repository.");
  if (ref?.startsWith("-")) failed("a ref cannot start with a dash.");
  print(`Downloading ${withoutLogin(source)} for ${key}...`);
  rmSync(folder, { recursive: true, force: true });
  git("clone", "--quiet", "--", url, folder);
  if (ref) git("-C", folder, "checkout", "--quiet", ref, "--");
  git("-C", folder, "submodule", "--quiet", "update", "--init", "--recursive");
  if (!diskFiles.stat(directory)) failed(`the repository has no folder ${subfolder}.`);
  print(`- ${key} in ${directory}`);
  return directory;
}

/** Fetches until nothing is missing, since a module may call others. The manifest has Terraform's format. */
export function installModules({ upgrade }: { upgrade: boolean }): void {
  if (upgrade) rmSync(manifestPath, { force: true });
  for (let missing; (missing = missingModules(diskFiles)).length > 0;) {
    for (const call of missing) {
      const entry = { Key: call.key, Source: call.source, Dir: fetchModule(call) };
      const { Modules }: Manifest = JSON.parse(readIfPresent(manifestPath) ?? '{"Modules":[]}');
      writeAtomically(
        manifestPath,
        JSON.stringify({ Modules: [...Modules.filter(({ Key }) => Key !== call.key), entry] }),
      );
    }
  }
}
