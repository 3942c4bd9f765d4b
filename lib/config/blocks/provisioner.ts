import { headOf } from "@/lib/config/addresses/pattern";
import { bodyTraversals } from "@/lib/config/graph/body-traversals";
import type { Provisioner } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block } from "@/lib/hcl/ast";
import { blocksOfType, type Content, takeContent } from "./body";
import { keyword } from "./constants";

/** What is still known of an object whose block, or key, is gone. */
const knownAtDestroy = /^(self|path|terraform)\.|^count\.index$|^each\.key$/;

function readChoice(attribute: Attribute | undefined, choices: readonly string[], report: Report): string | undefined {
  const word = attribute && keyword(attribute.value);
  if (!attribute || (word && choices.includes(word))) return word;
  return report.error(attribute.value.span, `Invalid "${attribute.name}" keyword`, `Write ${choices.join(" or ")}.`);
}

function readProvisioner({ labels: [type], body, header }: Block, report: Report): Provisioner {
  if (type.text !== "local-exec") {
    const detail = `Plandock has no "${type.text}" provisioner, only "local-exec".`;
    report.error(type.span, "Unsupported provisioner", detail);
  }
  // A connection block serves the remote provisioners alone; local-exec passes over it in Terraform too.
  const { attributes, rest } = takeContent(
    body,
    { optional: ["when", "on_failure"], blocks: { connection: [] } },
    report,
  );
  const when = readChoice(attributes.get("when"), ["create", "destroy"], report) === "destroy" ? "destroy" : "create";
  for (const traversal of when === "destroy" ? bodyTraversals(rest) : []) {
    if (knownAtDestroy.test(headOf(traversal))) continue;
    const detail = "A destroy provisioner can use self, count.index and each.key. Keep what it needs in the resource.";
    report.error(traversal.span, "Invalid reference from destroy provisioner", detail);
  }
  const continueOnFailure = readChoice(attributes.get("on_failure"), ["continue", "fail"], report) === "continue";
  return { when, continueOnFailure, body: rest, span: header };
}

export const readProvisioners = (content: Content, report: Report): Provisioner[] =>
  blocksOfType(content, "provisioner").map((block) => readProvisioner(block, report));
