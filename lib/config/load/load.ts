import { posix } from "node:path";
import type { Configuration, Module, ModuleCall, ModuleTree } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { checkLimit } from "@/lib/hcl/limits";
import type { SourceFile } from "@/lib/hcl/source";
import type { Files } from "@/lib/language/files";
import { checkCall, checkImports } from "./call-checks";
import { isLocalSource } from "./file-kinds";
import { configurationFiles, readSource } from "./folder";
import { installedDirectory, failNotInstalled, type RemoteModule } from "./installed-modules";
import { checkProviderKeys } from "./provider-checks";
import { readModule } from "./read-module";

/** In a module for a later Terraform, every other error may be no more than a feature that is new. */
function throwErrors(report: Report): void {
  const tooNew = report.diagnostics.filter(({ code }) => code === "unsupported-version");
  if (tooNew.length > 0) throw new DiagnosticError(tooNew);
  report.throwErrors();
}

function loadTree(files: Files, onMissing: (module: RemoteModule) => void): Configuration {
  const report = new Report();
  const sources: SourceFile[] = [];
  const folders = new Map<string, Module>();
  const modules: (ModuleTree & { children: Map<string, ModuleTree> })[] = [];

  function place(directory: string, prefix: string, caller?: ModuleTree["caller"]): ModuleTree {
    if (!folders.has(directory)) {
      const paths = configurationFiles(files, directory);
      const read = paths.flatMap((path) => report.attempt(() => readSource(files, path)) ?? []);
      sources.push(...read);
      folders.set(directory, readModule(directory, read, report));
    }
    modules.push({ ...folders.get(directory)!, prefix, caller, children: new Map() });
    return modules[modules.length - 1];
  }

  function follow(parent: (typeof modules)[number], call: ModuleCall): void {
    const { name, source, version, span } = call;
    const prefix = `${parent.prefix}module.${name}.`;
    const names = prefix.split(".").filter((_, index) => index % 2 === 1);
    checkLimit("moduleDepth", names.length, span);

    const remote = { key: names.join("."), source, version, span };
    const directory = isLocalSource(source)
      ? posix.join(parent.directory, source.replaceAll("\\", "/"), ".")
      : installedDirectory(files, remote);
    if (directory) parent.children.set(name, place(directory, prefix, { module: parent, call }));
    else onMissing(remote);
  }

  const root = place(".", "");
  throwErrors(report);
  for (const module of modules) {
    checkLimit("moduleCalls", modules.length, module.caller?.call.span);
    for (const call of module.calls.values()) report.attempt(() => follow(module, call));
  }
  throwErrors(report);
  for (const module of modules) checkCall(module, report);
  for (const module of modules) checkProviderKeys(module, report);
  checkImports(root, report);
  report.throwErrors();
  return { root, modules, backend: root.backend, sources, warnings: report.diagnostics };
}

/** Reads the root module and every module below it. Throws a DiagnosticError. */
export const loadConfiguration = (files: Files): Configuration => loadTree(files, failNotInstalled);

/** What `init` has to fetch. What those modules call in turn shows once they are there. */
export function missingModules(files: Files): RemoteModule[] {
  const missing: RemoteModule[] = [];
  loadTree(files, (module) => missing.push(module));
  return missing;
}
