import type { Expression } from "@/lib/hcl/ast";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import type { SourceFile, Span } from "@/lib/hcl/source";
import { operands } from "@/lib/language/traversals";
import { backendCredentials } from "@/lib/secrets/backend-credentials";
import { membersOf } from "./json-members";

const TYPE = "terraform_remote_state";

const under = (json: Expression, name: string): Expression[] =>
  membersOf(json).flatMap(([key, value]) => (key === name ? [value] : []));

/** The `config` of each such data source, with its name. */
function configsIn(file: SourceFile): (readonly [string, Expression])[] {
  if (file.name.endsWith(".json")) {
    const json = parseJsonFile(file, { templates: false });
    const checks = under(json, "check").flatMap((named) => membersOf(named).map(([, body]) => body));
    return [json, ...checks]
      .flatMap((body) => under(body, "data"))
      .flatMap((types) => under(types, TYPE).flatMap(membersOf))
      .flatMap(([name, body]) => under(body, "config").map((config) => [name, config] as const));
  }
  return parseFile(file)
    .blocks.flatMap((block) => (block.type === "check" ? block.body.blocks : block))
    .flatMap(({ type, labels, body }) => {
      const config = type === "data" && labels[0]?.text === TYPE && body.attributes.get("config");
      return config ? [[labels[1]?.text, config.value] as const] : [];
    });
}

/** A reference, such as `var.token`, gives nothing away. */
const holdsText = (node: Expression): boolean =>
  node.kind === "literal" ? typeof node.value === "string" : node.kind === "for" || operands(node).some(holdsText);

function credentialsIn(node: Expression): [string, Span][] {
  if (node.kind !== "object") return operands(node).flatMap(credentialsIn);
  return membersOf(node).flatMap(([name, value]): [string, Span][] =>
    !backendCredentials.has(name) ? credentialsIn(value) : holdsText(value) ? [[name, value.span]] : [],
  );
}

/** The credentials that are written out in a file's `terraform_remote_state` blocks, each under a name of its own. */
export function stateCredentials(file: SourceFile): [name: string, span: Span][] {
  if (!file.text.includes(TYPE)) return [];
  const counts = new Map<string, number>();
  return configsIn(file).flatMap(([block, config]) =>
    credentialsIn(config).map(([setting, span]): [string, Span] => {
      const name = `data.${block}.${setting}`.replace(/[\s)]/g, "_");
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return [count > 1 ? `${name}_${count}` : name, span];
    }),
  );
}
