import { groupBy } from "@/lib/collections/maps";
import { resourceName } from "@/lib/config/addresses/address";
import { expressionOf, readContent } from "@/lib/config/blocks/body";
import { readName } from "@/lib/config/blocks/common-arguments";
import { readCall } from "@/lib/config/blocks/module-call";
import { readOutput } from "@/lib/config/blocks/output";
import { readProvider } from "@/lib/config/blocks/provider";
import { readImport, readMove, readRemoval } from "@/lib/config/blocks/refactoring";
import { readCheck, readEphemeral, readResource } from "@/lib/config/blocks/resource";
import { readSettings } from "@/lib/config/blocks/terraform";
import { readVariable } from "@/lib/config/blocks/variable";
import type { Module } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block } from "@/lib/hcl/ast";
import { positionAt, type SourceFile, type Span } from "@/lib/hcl/source";
import { isOverride, parseSource } from "./folder";
import { applyOverrides } from "./overrides";

const unsupported = { action: ["type", "name"] };
const blockLabels = {
  terraform: [],
  provider: ["name"],
  variable: ["name"],
  locals: [],
  output: ["name"],
  module: ["name"],
  resource: ["type", "name"],
  data: ["type", "name"],
  ephemeral: ["type", "name"],
  moved: [],
  removed: [],
  import: [],
  check: ["name"],
  required_providers: [],
  ...unsupported,
};

function readLocals({ body }: Block, report: Report): Attribute[] {
  for (const { type, header } of body.blocks) {
    report.error(header, `Unexpected "${type}" block`, `A local value needs an equals sign: ${type} = { … }.`);
  }
  return [...body.attributes.values()].map((local) => ({
    ...local,
    name: readName({ text: local.name, span: local.nameSpan }, "Invalid local value name", report),
    value: expressionOf(local),
  }));
}

export function readModule(directory: string, sources: readonly SourceFile[], report: Report): Module {
  const blocksOf = (file: SourceFile): readonly Block[] =>
    report.attempt(() => readContent(parseSource(file), { blocks: blockLabels }, report).blocks) ?? [];
  const overrides = sources.filter(isOverride).flatMap(blocksOf);
  const blocks = applyOverrides(sources.filter((file) => !isOverride(file)).flatMap(blocksOf), overrides, report);
  const byType = groupBy(blocks, ({ type }) => type);

  const read = <Item>(type: string, reader: (block: Block, report: Report) => Item | Item[] | undefined): Item[] =>
    (byType.get(type) ?? []).flatMap((block) => report.attempt(() => reader(block, report)) ?? []);

  function index<Item extends { name: string; span: Span }>(
    items: readonly Item[],
    kind: (item: Item) => string,
    keyOf = (item: Item) => item.name,
  ): Map<string, Item> {
    const byKey = new Map<string, Item>();
    for (const item of items) {
      const first = byKey.get(keyOf(item))?.span;
      if (!first) byKey.set(keyOf(item), item);
      else {
        const place = `${first.file.name} line ${positionAt(first.file, first.start).line}`;
        report.error(
          item.span,
          `Duplicate ${kind(item)}`,
          `"${item.name}" is already in ${place}. Rename or remove one.`,
        );
      }
    }
    return byKey;
  }

  for (const { type, header } of Object.keys(unsupported).flatMap((type) => byType.get(type) ?? [])) {
    report.error(header, "Unsupported block type", `Plandock does not support ${type} blocks.`);
  }
  for (const { header } of byType.get("required_providers") ?? []) {
    report.error(header, "Invalid required_providers block", "Put this block inside terraform { … }.");
  }
  const checks = read("check", readCheck);
  return {
    directory,
    blocks,
    ...readSettings(
      byType.get("terraform") ?? [],
      overrides.filter(({ type }) => type === "terraform"),
      report,
    ),
    variables: index(read("variable", readVariable), () => "variable declaration"),
    locals: index(read("locals", readLocals), () => "local value definition"),
    outputs: index(read("output", readOutput), () => "output definition"),
    calls: index(read("module", readCall), () => "module call"),
    providers: index(read("provider", readProvider), () => "provider configuration"),
    resources: index(
      [...read("resource", readResource), ...read("data", readResource), ...checks.flatMap(({ sources }) => sources)],
      ({ mode, type }) => `${mode === "data" ? "data" : "resource"} "${type}" configuration`,
      resourceName,
    ),
    ephemerals: index(
      read("ephemeral", readEphemeral),
      ({ type }) => `ephemeral "${type}" configuration`,
      ({ type, name }) => `ephemeral.${type}.${name}`,
    ),
    checks: index(checks, ({ name }) => `check "${name}" configuration`),
    moves: read("moved", readMove),
    imports: read("import", readImport),
    removals: read("removed", readRemoval),
  };
}
