import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { format } from "@/lib/hcl/format";
import { writeContainer } from "./container";
import { lastOfEach } from "./entry";
import { block, list, literal } from "./hcl";
import { writeImages } from "./images";
import { type Options, Project } from "./load";
import { writeNetworks } from "./networks";
import { Resources } from "./resources";
import { readServices, refuseCycles } from "./services";
import { writeVolumes } from "./storage";

export const VALUES_FILE = "terraform.tfvars";

export type Conversion = Readonly<{
  /** The text of each file, by its name. */
  files: ReadonlyMap<string, string>;
  /** What was left out or changed, in the order of the Compose files' lines. */
  warnings: readonly Diagnostic[];
}>;

const PROVIDER = block("terraform", [block("required_providers", ['docker = {\nsource = "kreuzwerker/docker"\n}'])]);

const inOrder = (warnings: readonly Diagnostic[]): Diagnostic[] =>
  lastOfEach(warnings, ({ span, detail }) => [span?.file.name, span?.start, detail].join()).sort(
    ({ span: one }, { span: other }) =>
      (one?.file.name ?? "").localeCompare(other?.file.name ?? "") || (one?.start ?? 0) - (other?.start ?? 0),
  );

/** Turns a Compose project into a Terraform configuration. What cannot be converted at all throws a `DiagnosticError`. */
export function convertCompose(options: Options): Conversion {
  const project = new Project(options);
  const stack = readServices(project, new Resources());
  const dockerfiles = new Map<string, string>();
  const shared = {
    networks: writeNetworks(stack),
    volumes: writeVolumes(stack),
    images: writeImages(stack, dockerfiles),
  };
  for (const service of stack.services.values()) writeContainer(stack, service, shared);
  refuseCycles(stack);
  for (const kind of ["secrets", "configs"]) project.root.get(kind)?.reportUnread("is used by no service");
  project.root.reportUnread();

  const { blocks, values } = project.variables.declare(project.warnings);
  const profiles = [...new Set([...stack.services.values()].flatMap((service) => service.profiles))];
  if (profiles.length > 0) {
    const description = literal(`The profiles to turn on, of: ${profiles.join(", ")}.`);
    blocks.push(block('variable "profiles"', [`description = ${description}`, "type = list(string)", "default = []"]));
    const active = project.profiles.includes("*") ? profiles : project.profiles;
    if (active.length > 0) values.push(`profiles = ${list(active.map(literal))}`);
  }

  const files = new Map<string, string>();
  for (const [name, text] of [
    ["main.tf", [PROVIDER, ...stack.resources.blocks()].join("\n\n")],
    ["variables.tf", blocks.join("\n\n")],
    [VALUES_FILE, values.join("\n")],
  ])
    if (text) files.set(name, format({ name, text: `${text.replace(/\n{3,}/g, "\n\n")}\n` }));
  return { files: new Map([...files, ...dockerfiles]), warnings: inOrder(project.warnings) };
}
