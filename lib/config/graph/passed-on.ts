// Finds the variables that reach a sensitive variable of some module unchanged. It reads syntax alone, so the answer is
// there before anything is evaluated, and for a configuration that fails.
import { append, groupBy } from "@/lib/collections/maps";
import { expressionOf } from "@/lib/config/blocks/body";
import type { Configuration } from "@/lib/config/module";
import type { Block, Expression, Node } from "@/lib/hcl/ast";
import type { PathPattern } from "@/lib/values/flags";

/** By folder and variable, the parts that are secret. A sensitive variable is so as a whole. */
export type SecretParts = ReadonlyMap<string, ReadonlyMap<string, readonly PathPattern[]>>;

/** A module's top-level blocks, and the folders that one of its `module` blocks may call. */
export type Folder = Readonly<{
  blocks: readonly Block[];
  callees(call: Block): readonly string[];
  /** Its module has not been fetched, so any of its arguments may be sensitive there. */
  isUnread?(call: Block): boolean;
}>;

type Call = Readonly<{ block: Block; scope: Scope }>;
type Scope = Readonly<{
  directory: string;
  /** Set while an output of this call is being followed. */
  caller?: Call;
  /** The collections whose elements `each.value`, a splat and the names of a `for` stand for. */
  elements?: ReadonlyMap<string, Flow>;
}>;
/** The part of an expression's value at `path` is secret. */
type Flow = Readonly<{ expression: Expression; path: PathPattern; scope: Scope }>;

/** Past this many, all of an expression counts as secret. It ends the search in locals that refer to each other. */
const MOST_PATHS = 32;

const META_ARGUMENTS = ["source", "version", "count", "for_each", "providers", "depends_on"];

/** Functions whose result is one of their arguments, or has their arguments' elements under the same keys. */
const KEEPS_KEYS = /^(core::)?((non)?sensitive|try|coalesce|merge|to(map|string|number))$/;
const KEEPS_ELEMENTS = /^(core::)?(coalescelist|compact|concat|distinct|reverse|slice|sort|values|to(list|set))$/;
const PICKS_ELEMENT = /^(core::)?(element|lookup|one)$/;

const stepOf = (key?: Expression): PathPattern[number] =>
  key?.kind === "number"
    ? Number(key.text)
    : key?.kind === "literal" && typeof key.value === "string"
      ? key.value
      : null;

const argumentOf = ({ body }: Block, name: string): Expression[] =>
  body.attributes.has(name) ? [expressionOf(body.attributes.get(name)!)] : [];

function isSensitive({ type, body }: Block): boolean {
  const flags = ["sensitive", "ephemeral"].flatMap((name) => body.attributes.get(name)?.value ?? []);
  return type === "variable" && flags.some((flag) => !(flag.kind === "literal" && flag.value === false));
}

function throughCall({ name, args }: Node<"call">, { path, scope }: Flow): Flow[] {
  const all = (path: PathPattern, of = args): Flow[] => of.map((expression) => ({ expression, path, scope }));
  if (KEEPS_KEYS.test(name)) return all(path);
  if (KEEPS_ELEMENTS.test(name)) return all(path.length > 0 ? [null, ...path.slice(1)] : []);
  if (!PICKS_ELEMENT.test(name)) return [];
  const step = name.endsWith("lookup") ? stepOf(args[1]) : null;
  return [...all([step, ...path], args.slice(0, 1)), ...all(path, args.slice(2))];
}

const withElements = (scope: Scope, name: string, expression: Expression): Scope => ({
  ...scope,
  elements: new Map(scope.elements).set(name, { expression, path: [null], scope }),
});

function throughElement(name: string, { path, scope }: Flow): Flow[] {
  const source = scope.elements?.get(name);
  return source ? [{ ...source, path: [...source.path, ...path] }] : [];
}

/** One step back, to the operands that the secret part is taken from. A variable is the caller's to follow. */
function operandsOf(flow: Flow): Flow[] {
  const { expression: node, path, scope } = flow;
  const [step = null, ...rest] = path;
  const at = (expression: Expression, path: PathPattern): Flow => ({ expression, path, scope });
  const mayBe = (key: PathPattern[number]): boolean => step === null || key === null || String(key) === String(step);
  switch (node.kind) {
    case "parentheses":
      return [at(node.inner, path)];
    case "conditional":
      return [at(node.whenTrue, path), at(node.whenFalse, path)];
    case "attribute":
      return [at(node.object, [node.name, ...path])];
    case "index":
      return [at(node.collection, [stepOf(node.key), ...path])];
    case "tuple":
      return node.items.filter((_, index) => mayBe(index)).map((item) => at(item, rest));
    case "object":
      return node.entries.filter(({ key }) => mayBe(stepOf(key))).map(({ value }) => at(value, rest));
    case "call":
      return throughCall(node, flow);
    case "for":
      return [{ expression: node.value, path: rest, scope: withElements(scope, node.valueName, node.collection) }];
    case "splat":
      return [{ expression: node.each, path: rest, scope: withElements(scope, "*", node.source) }];
    case "splat-item":
      return throughElement("*", flow);
    default:
      return [];
  }
}

class Search {
  readonly found = new Map<string, Map<string, PathPattern[]>>();
  private readonly waiting: Flow[] = [];
  private readonly seen = new Map<Block | undefined, Map<Expression, Set<string>>>();
  private readonly callers = new Map<string, Call[]>();
  private readonly named = new Map<string, Map<string, Block[]>>();

  constructor(private readonly folders: ReadonlyMap<string, Folder>) {
    for (const [directory, { blocks, callees }] of folders) {
      this.found.set(directory, new Map());
      const nameOf = ({ type, labels }: Block): string => [type, ...labels.map(({ text }) => text)].join(" ");
      this.named.set(directory, groupBy(blocks, nameOf));
      for (const block of blocks.filter(({ type }) => type === "module"))
        for (const callee of callees(block)) append(this.callers, callee, { block, scope: { directory } });
    }
    for (const [directory, { blocks, isUnread }] of folders) {
      for (const { labels } of blocks.filter(isSensitive)) this.mark(directory, labels[0].text, []);
      for (const block of blocks.filter((one) => one.type === "module" && isUnread?.(one)))
        for (const name of block.body.attributes.keys())
          if (!META_ARGUMENTS.includes(name)) this.argument({ block, scope: { directory } }, name, []);
    }
    // The loop also takes what is added while it runs.
    for (const flow of this.waiting) this.follow(flow);
  }

  private blocks(directory: string, ...name: PathPattern): Block[] {
    return this.named.get(directory)?.get(name.join(" ")) ?? [];
  }

  private follow(flow: Flow): void {
    const { expression, scope } = flow;
    const inCall = this.seen.get(scope.caller?.block) ?? new Map<Expression, Set<string>>();
    const paths = inCall.get(expression) ?? new Set<string>();
    this.seen.set(scope.caller?.block, inCall.set(expression, paths));
    const path = paths.size < MOST_PATHS ? flow.path : [];
    if (paths.has(JSON.stringify(path))) return;
    paths.add(JSON.stringify(path));
    if (expression.kind === "variable") this.reference(expression.name, { ...flow, path });
    else for (const operand of operandsOf({ ...flow, path })) this.waiting.push(operand);
  }

  private reference(root: string, flow: Flow): void {
    const { directory, caller, elements } = flow.scope;
    const [name, ...path] = flow.path;
    const scope = { directory, caller };
    if (root === "each") {
      if (name === "value") this.waiting.push(...throughElement(root, { ...flow, path }));
    } else if (elements?.has(root)) this.waiting.push(...throughElement(root, flow));
    else if (typeof name !== "string") return;
    else if (root === "var") {
      if (caller && argumentOf(caller.block, name).length > 0) this.argument(caller, name, path);
      else this.mark(directory, name, path);
    } else if (root === "local") {
      for (const block of this.blocks(directory, "locals")) this.argument({ block, scope }, name, path);
    } else if (root === "terraform_data") {
      for (const block of this.blocks(directory, "resource", root, name))
        this.argument({ block, scope }, "input", withoutInstanceKey(block, path).slice(1));
    } else if (root === "module") {
      for (const block of this.blocks(directory, root, name)) this.output({ block, scope }, path);
    }
  }

  private argument({ block, scope }: Call, name: string, path: PathPattern): void {
    const [repeated] = argumentOf(block, "for_each");
    for (const expression of argumentOf(block, name))
      this.waiting.push({ expression, path, scope: repeated ? withElements(scope, "each", repeated) : scope });
  }

  private output(caller: Call, inModule: PathPattern): void {
    const [name, ...path] = withoutInstanceKey(caller.block, inModule);
    for (const directory of this.folders.get(caller.scope.directory)!.callees(caller.block))
      for (const block of this.blocks(directory, "output", name))
        this.argument({ block, scope: { directory, caller } }, "value", path);
  }

  private mark(directory: string, variable: string, path: PathPattern): void {
    append(this.found.get(directory)!, variable, path);
    for (const call of this.callers.get(directory) ?? []) this.argument(call, variable, path);
  }
}

const withoutInstanceKey = ({ body }: Block, path: PathPattern): PathPattern =>
  body.attributes.has("count") || body.attributes.has("for_each") ? path.slice(1) : path;

export const secretParts = (folders: ReadonlyMap<string, Folder>): SecretParts => new Search(folders).found;

const searched = new WeakMap<Configuration, SecretParts>();

/** The secret parts of one variable. `directory` is that of its module. */
export function secretPartsOf(configuration: Configuration, directory: string, name: string): readonly PathPattern[] {
  if (!searched.has(configuration)) {
    const folders = Array.from(
      groupBy(configuration.modules, (module) => module.directory),
      ([directory, uses]) => {
        const callees = ({ labels }: Block): string[] => [
          ...new Set(uses.flatMap(({ children }) => children.get(labels[0].text)?.directory ?? [])),
        ];
        return [directory, { blocks: uses[0].blocks, callees }] as const;
      },
    );
    searched.set(configuration, secretParts(new Map(folders)));
  }
  return searched.get(configuration)!.get(directory)?.get(name) ?? [];
}
