import type { Expression } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { isName } from "@/lib/hcl/lexer";
import { parseTemplate } from "@/lib/hcl/parser";
import { type SourceFile, positionAt } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import { sourceFile } from "@/lib/hcl/text";
import type { Context } from "@/lib/language/context";
import { compute } from "@/lib/language/evaluate";
import { type Traversal, traversals } from "@/lib/language/traversals";
import { t } from "@/lib/values/type";
import type { Mapping, Value } from "@/lib/values/value";
import { convertArgument, fn, failFunction, failQuoting } from "./define";
import { reading } from "./documents";
import { readFile } from "./filesystem";
import { mapping, unconvertedString } from "./parameters";

type Template = Readonly<{ text: string; tree: Expression; references: readonly Traversal[] }>;

const parsedByFiles = new WeakMap<object, Map<string, Template>>();

/** Each template is parsed once, unless its text changes. */
function parsed(file: SourceFile, { scope }: Context): Template {
  const templates = parsedByFiles.get(scope.files) ?? new Map<string, Template>();
  parsedByFiles.set(scope.files, templates);
  if (templates.get(file.name)?.text !== file.text) {
    const tree = parseTemplate(file);
    templates.set(file.name, { text: file.text, tree, references: traversals(tree) });
  }
  return templates.get(file.name)!;
}

const decoded = new WeakMap<Buffer, SourceFile>();

function templateFile(path: string, context: Context): SourceFile {
  const bytes = readFile(path, context, 0);
  if (decoded.get(bytes)?.name !== path) decoded.set(bytes, sourceFile(path, bytes));
  return decoded.get(bytes)!;
}

function failMissing({ root, span }: Traversal, variables: Mapping["entries"]): never {
  const place = `${span.file.name} line ${positionAt(span.file, span.start).line}`;
  const hint = didYouMean(root, variables.keys());
  failQuoting(`it has no key "${root}", which ${place} uses.${hint}`.replace(/\.$/, ""), 1);
}

function render(
  { tree, references }: Template,
  { entries: variables }: Mapping,
  outer: Context,
  template: Context["template"],
): Value {
  if (outer.template) failFunction("a template cannot render another template");
  variables.forEach((_, key) => isName(key) || failFunction("each key must be a name that a template can use", 1));
  const missing = references.find(({ root }) => !variables.has(root));
  if (missing) failMissing(missing, variables);
  const context: Context = {
    ...outer,
    scope: { ...outer.scope, variables },
    problems: [],
    binding: undefined,
    template,
  };
  return reading(() => {
    const value = compute(tree, context);
    if (context.problems.length > 0) throw new DiagnosticError(context.problems);
    return value.kind === "null" ? failFunction("the template gives null") : value;
  });
}

export const templateFunctions = {
  templatefile: fn(
    { path: t.string, vars: mapping("argument") },
    t.dynamic,
    ({ path, vars }, context) => {
      const template = reading(() => parsed(templateFile(path, context), context));
      return render(template, vars, context, "file");
    },
    { unknowns: "inside" },
  ),
  templatestring: fn(
    { template: unconvertedString, vars: mapping("argument") },
    t.string,
    ({ template: text, vars }, context) => {
      const template = reading(() => parsed({ name: "the template", text: text.value }, context), 0);
      return convertArgument(render(template, vars, context, "string"), t.string, undefined);
    },
    { unknowns: "inside" },
  ),
};
