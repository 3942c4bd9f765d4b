import { checkRequiredVersion } from "@/lib/config/load/versions";
import type { Backend, Module, Requirement } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Block } from "@/lib/hcl/ast";
import { blocksOfType, readContent } from "./body";
import { literalText } from "./constants";
import { readPin } from "./pin";
import { readRequirement } from "./provider";

const shape = {
  optional: ["required_version", "experiments", "language"],
  blocks: { required_providers: [], backend: ["type"], cloud: [], provider_meta: ["provider"] },
};

function readBackend({ type, labels, body, header }: Block): Backend {
  const settings = [...body.attributes.values()].flatMap(({ name, value }) => {
    const text = literalText(value);
    return text === undefined ? [] : [[name, text] as const];
  });
  return { type: labels[0]?.text ?? type, settings: new Map(settings), span: header };
}

/** The `terraform` blocks of a module. Those of override files win, setting by setting. */
export function readSettings(
  primary: readonly Block[],
  overrides: readonly Block[],
  report: Report,
): Pick<Module, "requirements" | "backend"> {
  const read = (blocks: readonly Block[]) => blocks.map(({ body }) => readContent(body, shape, report));
  const [base, overriding] = [read(primary), read(overrides)];
  const all = [...base, ...overriding];

  const versions = (contents: typeof all) =>
    contents.flatMap(({ attributes }) => attributes.get("required_version") ?? []);
  for (const { value } of versions(overriding).length > 0 ? versions(overriding).slice(-1) : versions(base)) {
    report.attempt(() => checkRequiredVersion(readPin(value), report));
  }
  for (const { span } of all.flatMap(({ attributes }) => attributes.get("experiments") ?? [])) {
    report.error(span, "Module uses experimental features", "Plandock has no experiments. Remove this argument.");
  }

  const lists = (contents: typeof all) => contents.flatMap((content) => blocksOfType(content, "required_providers"));
  for (const { header } of lists(base).slice(1)) {
    report.error(
      header,
      "Duplicate required providers configuration",
      "List all of a module's providers in one block.",
    );
  }
  for (const { type, header } of lists(all).flatMap(({ body }) => body.blocks)) {
    report.error(header, `Unexpected "${type}" block`, `A provider needs an equals sign: ${type} = { source = "…" }.`);
  }
  const requirements = new Map<string, Requirement>();
  for (const entry of lists(all).flatMap(({ body }) => [...body.attributes.values()])) {
    report.attempt(() => requirements.set(entry.name, readRequirement(entry, report)));
  }

  const backends = (contents: typeof all) =>
    contents.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "backend" || type === "cloud"));
  for (const { type, header } of backends(base).slice(1)) {
    report.error(header, `Duplicate '${type}' configuration block`, "Keep one backend or cloud block.");
  }
  const backend = backends(all).at(-1);
  return { requirements, backend: backend && readBackend(backend) };
}
