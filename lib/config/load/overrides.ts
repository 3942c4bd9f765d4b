import { emptyBody, takeContent } from "@/lib/config/blocks/body";
import { literalText } from "@/lib/config/blocks/constants";
import type { Report } from "@/lib/config/report";
import type { Block, Body } from "@/lib/hcl/ast";

const missingBase = new Map([
  ["variable", "Missing base variable declaration to override"],
  ["output", "Missing base output definition to override"],
  ["provider", "Missing base provider configuration for override"],
  ["module", "Missing module call to override"],
  ["resource", "Missing resource to override"],
  ["data", "Missing data resource to override"],
  ["ephemeral", "Missing ephemeral resource to override"],
]);

function identity({ type, labels, body }: Block): string {
  const alias = type === "provider" ? body.attributes.get("alias") : undefined;
  return [type, ...labels.map(({ text }) => text), alias && literalText(alias.value)].join(" ").trim();
}

const generatedType = ({ type, labels }: Block): string => (type === "dynamic" ? labels[0].text : type);

/** What the override names replaces all that the base has under that name, but `lifecycle` merges one level further. */
function mergeBodies(baseBody: Body, overrideBody: Body, report: Report): Body {
  const [base, override] = [baseBody, overrideBody].map((body) => {
    const { blocks, rest } = takeContent(body, { blocks: { lifecycle: [], dynamic: ["type"] } }, report);
    return { attributes: [...rest.attributes], blocks: [...rest.blocks, ...blocks] };
  });
  for (const { type, header } of override.blocks) {
    if (!["precondition", "postcondition", "validation"].includes(type)) continue;
    report.error(header, `Can't override ${type} blocks`, "Put this block in the declaration itself.");
  }
  const replaced = new Set([...override.attributes.map(([name]) => name), ...override.blocks.map(generatedType)]);
  const lifecycle = base.blocks.find(({ type }) => type === "lifecycle");
  return {
    attributes: new Map([...base.attributes.filter(([, { name }]) => !replaced.has(name)), ...override.attributes]),
    blocks: [
      ...base.blocks.filter((block) => !replaced.has(generatedType(block))),
      ...override.blocks.map((block) =>
        block.type === "lifecycle"
          ? { ...block, body: mergeBodies(lifecycle?.body ?? emptyBody(block.span), block.body, report) }
          : block,
      ),
    ],
    span: baseBody.span,
  };
}

/** Merges the blocks of override files into those that they override. */
export function applyOverrides(
  primary: readonly Block[],
  overrides: readonly Block[],
  report: Report,
): readonly Block[] {
  if (overrides.length === 0) return primary;
  const blocks = [...primary];
  const positions = new Map(blocks.map((block, index) => [identity(block), index]));
  const mergeInto = (index: number, body: Body): void => {
    blocks[index] = { ...blocks[index], body: mergeBodies(blocks[index].body, body, report) };
  };
  for (const override of overrides.filter(({ type }) => type !== "terraform")) {
    const { type, body, header } = override;
    const [position, summary] = [positions.get(identity(override)), missingBase.get(type)];
    const dependsOn = type === "locals" ? undefined : body.attributes.get("depends_on");
    if (dependsOn) report.error(dependsOn.value.span, "Unsupported override", "Set depends_on in the block itself.");
    if (type === "locals") {
      for (const [name, local] of body.attributes) {
        const index = blocks.findIndex((block) => block.type === "locals" && block.body.attributes.has(name));
        if (index >= 0) mergeInto(index, { ...body, attributes: new Map([[name, local]]) });
        else report.error(local.span, "Missing base local value definition to override", `There is no local.${name}.`);
      }
    } else if (!summary)
      report.error(header, `Cannot override '${type}' blocks`, "Put this block in an ordinary file.");
    else if (position !== undefined) mergeInto(position, body);
    else if (type === "provider" && !body.attributes.has("alias"))
      positions.set(identity(override), blocks.push(override) - 1);
    else
      report.error(
        header,
        summary,
        `An override file changes what another declares, and none has ${identity(override)}.`,
      );
  }
  return blocks;
}
