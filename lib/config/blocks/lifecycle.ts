import { headOf, namesResource } from "@/lib/config/addresses/pattern";
import type { Enabled, Resource } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression } from "@/lib/hcl/ast";
import { traversals } from "@/lib/language/traversals";
import { blocksOfType, type Content, readContent } from "./body";
import { readConditions, readEnabled } from "./common-arguments";
import { constantBool, keyword, literalText, nativeSyntax, staticList, staticTraversal, unquoted } from "./constants";

const shape = {
  optional: ["create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by", "enabled"],
  blocks: { precondition: [], postcondition: [] },
};

const unset = {
  createBeforeDestroy: false,
  preventDestroy: false,
  ignoreChanges: [],
  replaceTriggeredBy: [],
  preconditions: [],
  postconditions: [],
};

function readIgnoreChanges(attribute: Attribute | undefined, report: Report): Resource["ignoreChanges"] {
  if (attribute && keyword(attribute.value) === "all") return "all";
  return staticList(attribute, report).flatMap((item) => {
    const traversal =
      literalText(item) === "*"
        ? report.error(item.span, "Invalid ignore_changes wildcard", "Write ignore_changes = all.")
        : report.attempt(() => staticTraversal(unquoted(item, report)));
    return traversal ?? [];
  });
}

function readTrigger(item: Expression, report: Report): Expression {
  const trigger = nativeSyntax(item);
  const detail = "List one resource, or one of its attributes. Its key may use count.index or each.key.";
  const all = traversals(trigger);
  for (const traversal of all) {
    const { root, span } = traversal;
    if (root === "ephemeral")
      report.error(span, "Invalid replace_triggered_by expression", "An ephemeral resource has no change to follow.");
    if (namesResource(root) || ["count.index", "each.key"].includes(headOf(traversal))) continue;
    const kind = root === "count" || root === "each" ? `${root} reference` : "reference";
    report.error(span, `Invalid ${kind} in replace_triggered_by expression`, detail);
  }
  if (all.filter(({ root }) => namesResource(root)).length !== 1) {
    report.error(item.span, "Invalid replace_triggered_by expression", detail);
  }
  return trigger;
}

function lifecycleOf(owner: Content, report: Report): Block | undefined {
  const [block, ...repeats] = blocksOfType(owner, "lifecycle");
  for (const { header } of repeats) report.error(header, "Duplicate lifecycle block", "Merge the two into one.");
  return block;
}

/** A module block's `lifecycle` holds `enabled` alone. */
export function readCallLifecycle(owner: Content, report: Report): Enabled | undefined {
  const block = lifecycleOf(owner, report);
  const content = block && readContent(block.body, { optional: ["enabled"] }, report);
  return readEnabled(content?.attributes.get("enabled"), owner, report);
}

export function readLifecycle(
  owner: Content,
  mode: Resource["mode"] | "ephemeral",
  report: Report,
): Pick<Resource, keyof typeof unset | "enabled"> {
  const block = owner.blocks.length > 0 && lifecycleOf(owner, report);
  if (!block) return unset;
  const content = readContent(block.body, shape, report);
  const { attributes } = content;
  for (const { name, nameSpan } of mode === "managed" ? [] : attributes.values()) {
    if (name === "enabled") continue;
    report.error(nameSpan, `Invalid ${mode} resource lifecycle argument`, `"${name}" is for resource blocks only.`);
  }
  return {
    enabled: readEnabled(attributes.get("enabled"), owner, report),
    createBeforeDestroy: constantBool(attributes.get("create_before_destroy"), report) ?? false,
    preventDestroy: constantBool(attributes.get("prevent_destroy"), report) ?? false,
    ignoreChanges: readIgnoreChanges(attributes.get("ignore_changes"), report),
    replaceTriggeredBy: staticList(attributes.get("replace_triggered_by"), report).map((item) =>
      readTrigger(item, report),
    ),
    preconditions: readConditions(content, "precondition", report),
    postconditions: readConditions(content, "postcondition", report),
  };
}
