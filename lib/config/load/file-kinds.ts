import type { Files, StoredFile } from "@/lib/language/files";
import { compareStrings } from "@/lib/values/text";

export const isConfiguration = (path: string): boolean => /\.(tf|tofu)(\.json)?$/.test(path);

export const isVariableFile = (path: string): boolean => /\.tfvars(\.json)?$/.test(path);

export const isOverridePath = (path: string): boolean => /(^|[/_])override\.(tf|tofu)(\.json)?$/.test(path);

export const isTemplate = (path: string): boolean => /\.(tftpl|tpl|tmpl)$/.test(path);

/** What is kept of the configuration that comes with a plan made elsewhere. Any other file may hold secrets. */
export const isSource = (path: string): boolean =>
  isConfiguration(path) || isTemplate(path) || /(^|\/)\.terraform\/modules\/modules\.json$/.test(path);

export const isDockerfile = (path: string): boolean => /(docker|container)file[^/]*$/i.test(path);

/** By the names that people give them, such as `docker-compose.prod.yml` and `stack.yaml`. */
export const isComposeFile = (path: string): boolean =>
  /(compose|stack)[^/]*\.ya?ml$/i.test(path) && !/(^|\/)(\.|node_modules\/)/.test(path);

export const isState = (path: string): boolean => /\.tfstate([./]|$)/.test(path);
export const holdsOnlyValues = (path: string): boolean => isState(path) || isVariableFile(path);

export type UploadedFile = StoredFile;
export type FileSet = ReadonlyMap<string, UploadedFile>;

/** The files that are loaded without being asked for, lowest precedence first. */
export function autoVariableFiles(files: Files): string[] {
  const names = files.list(".");
  const automatic = names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name) && !name.startsWith("._"));
  const standard = ["terraform.tfvars", "terraform.tfvars.json"].filter((name) => names.includes(name));
  return [...standard, ...automatic.sort(compareStrings)];
}

export const isLocalSource = (source: string): boolean => /^\.\.?[/\\]/.test(source);
