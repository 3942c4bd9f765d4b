import type { Attribute, Block, Body, Expression } from "@/lib/hcl/ast";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { SourceFile, Span } from "@/lib/hcl/source";
import type { Traversal } from "@/lib/language/traversals";
import type { TypeConstraint } from "@/lib/language/type-constraint";
import type { Value } from "@/lib/values/value";
import type { AddressPattern } from "./addresses/pattern";

// A declaration's `span` is its header, where an error about the whole of it points.

export type Condition = Readonly<{ condition: Expression; message: Expression; span: Span }>;
export type Repetition = Readonly<{ kind: "count" | "for_each"; expression: Expression }>;
/** OpenTofu's `lifecycle { enabled = … }`: one instance, with no key, or none. */
export type Enabled = Readonly<{ kind: "enabled"; expression: Expression }>;
/** What decides which instances a block has. */
export type Expansion = Repetition | Enabled;

export const expansionOf = ({ repetition, enabled }: Resource | Ephemeral | ModuleCall): Expansion | undefined =>
  repetition ?? enabled;

export type Variable = TypeConstraint &
  Readonly<{
    name: string;
    /** Whether `-var` text is an expression. It is a plain string for a primitive type, and for none. */
    parsesText: boolean;
    default?: Value;
    defaultSpan?: Span;
    description?: string;
    deprecated?: string;
    sensitive: boolean;
    ephemeral: boolean;
    nullable: boolean;
    validations: readonly Condition[];
    span: Span;
  }>;

export type Output = Readonly<{
  name: string;
  value: Expression;
  constraint?: TypeConstraint;
  description?: string;
  deprecated?: string;
  sensitive: boolean;
  ephemeral: boolean;
  dependsOn: readonly Expression[];
  preconditions: readonly Condition[];
  span: Span;
}>;

export type Provisioner = Readonly<{
  when: "create" | "destroy";
  continueOnFailure: boolean;
  body: Body;
  span: Span;
}>;

/** `name` is as `provider =` has it: `docker` or `docker.remote`. `key` picks an instance of a provider with `for_each`. */
export type ProviderName = Readonly<{ name: string; key?: Expression; span: Span }>;

export type Resource = Readonly<{
  mode: "managed" | "data";
  type: string;
  name: string;
  /** What is left for the provider's schema, without the meta-arguments. */
  body: Body;
  repetition?: Repetition;
  enabled?: Enabled;
  provider: ProviderName;
  dependsOn: readonly Expression[];
  createBeforeDestroy: boolean;
  preventDestroy: boolean;
  ignoreChanges: "all" | readonly Traversal[];
  replaceTriggeredBy: readonly Expression[];
  preconditions: readonly Condition[];
  postconditions: readonly Condition[];
  provisioners: readonly Provisioner[];
  /** The `check` block that holds this data source. */
  check?: string;
  span: Span;
  typeSpan: Span;
}>;

/** An `ephemeral` block. It has no object on record, so of `lifecycle` only the conditions and `enabled` are ever set. */
export type Ephemeral = Omit<Resource, "mode"> & Readonly<{ mode: "ephemeral" }>;

export type ModuleCall = Readonly<{
  name: string;
  source: string;
  sourceSpan: Span;
  version?: string;
  inputs: Body;
  repetition?: Repetition;
  enabled?: Enabled;
  dependsOn: readonly Expression[];
  /** From the provider's name in the module to its name in the caller. */
  providers: ReadonlyMap<string, ProviderName>;
  span: Span;
}>;

export type ProviderBlock = Readonly<{
  name: string;
  body: Body;
  repetition?: Repetition;
  pin?: VersionPin;
  span: Span;
}>;
export type VersionPin = Readonly<{ text: string; span: Span }>;
export type Requirement = Readonly<{ source: string; pin?: VersionPin; aliases: readonly string[]; span: Span }>;

/** `type` is `cloud` for a `cloud` block. `settings` holds the arguments that are constant strings. */
export type Backend = Readonly<{ type: string; settings: ReadonlyMap<string, string>; span: Span }>;

export type Check = Readonly<{ name: string; assertions: readonly Condition[]; span: Span }>;
export type Move = Readonly<{ from: AddressPattern; to: AddressPattern; span: Span }>;
export type Import = Readonly<{
  block: string;
  to: Expression;
  id: Expression;
  forEach?: Expression;
  provider?: ProviderName;
  span: Span;
}>;
export type Removal = Readonly<{
  from: AddressPattern;
  destroy: boolean;
  provisioners: readonly Provisioner[];
  span: Span;
}>;

/** One folder's files. */
export type Module = Readonly<{
  /** Relative to the root module, which is `.`. */
  directory: string;
  /** The top-level blocks as written, with override files merged in. */
  blocks: readonly Block[];
  variables: ReadonlyMap<string, Variable>;
  locals: ReadonlyMap<string, Attribute>;
  outputs: ReadonlyMap<string, Output>;
  /** By `type.name` or `data.type.name`. */
  resources: ReadonlyMap<string, Resource>;
  /** By `ephemeral.type.name`. */
  ephemerals: ReadonlyMap<string, Ephemeral>;
  calls: ReadonlyMap<string, ModuleCall>;
  providers: ReadonlyMap<string, ProviderBlock>;
  requirements: ReadonlyMap<string, Requirement>;
  checks: ReadonlyMap<string, Check>;
  moves: readonly Move[];
  imports: readonly Import[];
  removals: readonly Removal[];
  backend?: Backend;
}>;

/** A module where one call puts it. `prefix` is empty at the root, and like `module.a.module.b.` below it. */
export type ModuleTree = Module &
  Readonly<{
    prefix: string;
    caller?: Readonly<{ module: ModuleTree; call: ModuleCall }>;
    children: ReadonlyMap<string, ModuleTree>;
  }>;

export type Configuration = Readonly<{
  root: ModuleTree;
  /** The whole tree, each module before those that it calls. */
  modules: readonly ModuleTree[];
  backend?: Backend;
  sources: readonly SourceFile[];
  warnings: readonly Diagnostic[];
}>;
