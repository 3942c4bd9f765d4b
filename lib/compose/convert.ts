import { type Diagnostic, fail } from "@/lib/hcl/diagnostic";
import { format } from "@/lib/hcl/format";
import { positionAt } from "@/lib/hcl/source";
import { writeContainer } from "./container";
import { lastOfEach } from "./entry";
import { block, list, literal } from "./hcl";
import { checkContexts, writeImages } from "./images";
import { type Options, Project } from "./load";
import { writeNetworks } from "./networks";
import { Resources } from "./resources";
import { readServices, refuseCycles } from "./services";
import { writeVolumes } from "./storage/volumes";

export const VALUES_FILE = "terraform.tfvars";

export type Conversion = Readonly<{
  /** The text of each file, by its name. */
  files: ReadonlyMap<string, string>;
  /** What was left out or changed, in the order of the Compose files' lines. */
  warnings: readonly Diagnostic[];
  name: string;
  /** The Compose files that were merged, in order. */
  merged: readonly string[];
  /** The files that the configuration has no more need of. */
  absorbed: readonly string[];
  /** Those that its `upload` blocks and its builds' secrets read. */
  copied: ReadonlySet<string>;
  profiles: readonly string[];
  activeProfiles: readonly string[];
}>;

/** The line itself is not quoted, as it may hold a password. */
export function lineOf({ summary, detail, span }: Diagnostic): string {
  const place = span ? `${span.file.name}:${positionAt(span.file, span.start).line}: ` : "";
  return `${place}${summary}: ${detail}`;
}

const PROVIDER = block("terraform", [block("required_providers", ['docker = {\nsource = "kreuzwerker/docker"\n}'])]);

const inOrder = (warnings: readonly Diagnostic[]): Diagnostic[] =>
  lastOfEach(warnings, ({ span, detail }) => [span?.file.name, span?.start, detail].join()).sort(
    ({ span: one }, { span: other }) =>
      (one?.file.name ?? "").localeCompare(other?.file.name ?? "") || (one?.start ?? 0) - (other?.start ?? 0),
  );

/** Turns a Compose project into a Terraform configuration. What cannot be converted at all throws a `DiagnosticError`. */
export function convertCompose(options: Options): Conversion {
  const project = new Project(options);
  const resources = new Resources(options.existing ?? [], project.profiles);
  const stack = readServices(project, resources);
  const dockerfiles = new Map<string, string>();
  const shared = {
    networks: writeNetworks(stack),
    volumes: writeVolumes(stack),
    images: writeImages(stack, dockerfiles),
  };
  for (const service of stack.services.values()) writeContainer(stack, service, shared);
  refuseCycles(stack);
  if (options.existing && resources.imports.length === 0)
    fail(
      undefined,
      "Nothing to adopt",
      `The host has nothing of the project ${project.name}. If it runs under another name, set COMPOSE_PROJECT_NAME.`,
    );
  for (const kind of ["secrets", "configs"]) project.root.get(kind)?.reportUnread("is used by no service");
  project.root.reportUnread();

  const { blocks, values } = project.variables.declare(project.warnings);
  const profiles = [...new Set([...stack.services.values()].flatMap((service) => service.profiles))];
  const active = resources.active.includes("*") ? profiles : resources.active;
  if (profiles.length > 0) {
    const description = literal(`The profiles to turn on, of: ${profiles.join(", ")}.`);
    blocks.push(block('variable "profiles"', [`description = ${description}`, "type = list(string)", "default = []"]));
    if (active.length > 0) values.push(`profiles = ${list(active.map(literal))}`);
  }

  const files = new Map<string, string>();
  for (const [name, text] of [
    ["main.tf", [PROVIDER, ...resources.blocks()].join("\n\n")],
    ["imports.tf", resources.imports.join("\n").trimEnd()],
    ["variables.tf", blocks.join("\n\n")],
    [VALUES_FILE, values.join("\n")],
  ])
    if (text) files.set(name, format({ name, text: `${text.replace(/\n{3,}/g, "\n\n")}\n` }));
  checkContexts(stack, files, VALUES_FILE);
  return {
    files: new Map([...files, ...dockerfiles]),
    warnings: inOrder(project.warnings),
    name: project.name,
    merged: project.files,
    absorbed: [...project.absorbed].filter((path) => !project.copied.has(path)),
    copied: project.copied,
    profiles,
    activeProfiles: active,
  };
}
