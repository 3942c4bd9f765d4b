import pLimit, { type LimitFunction } from "p-limit";
import { type InstanceAddress, parseAddress, resourceName } from "@/lib/config/addresses/address";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { emptyBody } from "@/lib/config/blocks/body";
import type { ModuleTree, Resource } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import type { Body } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, error, fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import { sameValue } from "@/lib/values/compare";
import { withoutFlags } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import type { Environment } from "./environment";
import { type CallContext, type Problem, type Provider, ProviderError } from "./provider";
import { RunSecrets } from "./run-secrets";
import { inheritFlags, withSchemaFlags } from "./schema/flags";
import { type BlockSchema, own, type ResourceSchema } from "./schema/schema";
import type { EngineEvent, Step } from "./types";

/** A provider, configured. */
export type Connection = Readonly<{
  address: string;
  source: string;
  provider: Provider;
  config: Value;
  /** Has the provider started, once. */
  start?(): Promise<void>;
}>;

/** What work gives that may be over when it returns. It may then throw, too. */
export type Pending = Promise<unknown> | void;

/** Whom a provider call is about: where its problems point, and what they must not reveal. */
export type CallSite = Readonly<{
  key?: string;
  block?: Pick<Resource, "body" | "span">;
  values?: readonly Value[];
  /** The values' schema, if it may call more of them sensitive than their flags do. */
  schema?: BlockSchema;
  step?: Step;
}>;

const valuesOf = ({ values = [], schema }: CallSite): readonly Value[] =>
  schema ? values.map((value) => withSchemaFlags(schema, value)) : values;

/** Ends a piece of work whose reason is on record already: something that it needs has failed, or the run was stopped. */
export const skipped = (): DiagnosticError => new DiagnosticError([]);

export function schemaOf(
  provider: Provider,
  { mode, type }: Pick<InstanceAddress, "mode" | "type">,
  span?: Span,
): ResourceSchema {
  const { resources, dataSources } = provider.schema;
  const schemas = mode === "data" ? dataSources : resources;
  const schema = own(schemas, type);
  if (schema) return schema;
  const [others, noun] = mode === "data" ? [resources, "data source"] : [dataSources, "resource type"];
  const hint = own(others, type)
    ? ` Use a ${mode === "data" ? "resource" : "data"} block.`
    : didYouMean(type, Object.keys(schemas));
  fail(
    span,
    `Invalid ${noun}`,
    `${provider.isPlugin ? "This" : "In Plandock this"} provider has no ${noun} "${type}".${hint}`,
  );
}

function spanAt(body: Body, [name, ...rest]: Path): Span | undefined {
  const blocks = body.blocks.filter(({ type }) => type === name);
  const isIndexed = typeof rest[0] === "number";
  const block = blocks[isIndexed ? Number(rest[0]) : 0];
  if (block) return spanAt(block.body, rest.slice(isIndexed ? 1 : 0)) ?? block.header;
  return body.attributes.get(String(name))?.value.span;
}

/** The block that declares the object with this record key, if one still does. */
function declaringBlock(root: ModuleTree, key: string): Resource | undefined {
  const address = parseAddress(key.replace(/ \(deposed object \w+\)$/, ""));
  const module = address.module.reduce<ModuleTree | undefined>((parent, { name }) => parent?.children.get(name), root);
  return module?.resources.get(resourceName(address));
}

export const interrupted = error(
  undefined,
  "Operation interrupted",
  "The run was stopped before it finished. Plan again.",
);

/** One run of the engine: its problems so far, and its way to the providers. */
export class Execution {
  readonly report = new Report();
  readonly secrets: RunSecrets;
  /** A plugin's output may hold what any call gave it. */
  private hasPlugin = false;
  private readonly limit: LimitFunction;
  private readonly halter = new AbortController();
  private readonly connections: Readonly<{ address: string; config: Value; made: Promise<Connection> }>[] = [];

  constructor(readonly environment: Environment) {
    this.limit = pLimit(environment.parallelism ?? 10);
    this.secrets = new RunSecrets(environment.secrets);
  }

  get isStopped(): boolean {
    return this.halter.signal.aborted || this.environment.signal?.aborted === true;
  }

  /** Starts nothing new from here on. */
  halt(): void {
    this.halter.abort();
  }

  emit(event: EngineEvent): void {
    this.environment.onEvent?.(event);
  }

  /** Everything that the run has to say, once it is over. */
  diagnostics(): Diagnostic[] {
    return [...this.report.diagnostics, ...(this.environment.signal?.aborted ? [interrupted] : [])];
  }

  /** Whether the work succeeded. A fault of ours is reported too: an apply must return its state whatever happens. */
  async attempt(work: () => Pending): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (thrown) {
      this.report.add(this.explain(thrown, {}, "Internal error"));
      return false;
    }
  }

  /** Does all of the work that can be done, then fails if any did. */
  each<Item>(items: readonly Item[], work: (item: Item, index: number) => Pending): Pending {
    // Most blocks have one instance, whose failure is the caller's too.
    if (items.length === 1) return work(items[0], 0);
    return Promise.all(items.map((item, index) => this.attempt(() => work(item, index)))).then((outcomes) => {
      if (outcomes.includes(false)) throw skipped();
    });
  }

  async load(source: string, span?: Span): Promise<Provider> {
    const block = span && { span, body: emptyBody(span) };
    const provider = await this.call({ block }, () => this.environment.providers(source));
    this.hasPlugin ||= provider.isPlugin === true;
    return provider;
  }

  validateProvider(provider: Provider, config: Value, block: CallSite["block"]): Promise<void> {
    return this.call({ block, values: [config], schema: provider.schema.provider }, async ({ warn }) => {
      const problems = (await provider.validateProvider?.(withoutFlags(config))) ?? [];
      if (problems.some(({ severity }) => severity === "error")) throw new ProviderError(problems);
      problems.forEach(warn);
    });
  }

  /** One configuration is connected once, however often it is evaluated. */
  connect(address: string, config: Value, block?: CallSite["block"]): Promise<Connection> {
    const known = this.connections.find((other) => other.address === address && sameValue(other.config, config));
    if (known) return known.made;
    const { source } = parseProviderAddress(address);
    const made = this.load(source, block?.span).then(async (provider) => {
      this.secrets.noteProviderConfig(withSchemaFlags(provider.schema.provider, config));
      await this.call({ block }, (context) => provider.configure(withoutFlags(config), context));
      let started: Promise<void> | undefined;
      const start = (): Promise<void> => (started ??= this.call({ block }, (context) => provider.start!(context)));
      return { address, source, provider, config, start: provider.start && start };
    });
    this.connections.push({ address, config, made });
    return made;
  }

  /** Calls a provider, and turns whatever goes wrong into a DiagnosticError. */
  async call<Result>(site: CallSite, work: (context: CallContext) => Promise<Result>): Promise<Result> {
    if (this.hasPlugin) valuesOf(site).forEach((value) => this.secrets.note(value));
    try {
      return await work(this.contextOf(site));
    } catch (thrown) {
      throw new DiagnosticError(this.explain(thrown, site, "Provider error"));
    }
  }

  private contextOf(site: CallSite): CallContext {
    return {
      files: this.environment.files,
      signal: this.environment.signal ?? this.halter.signal,
      progress: (message, log) =>
        this.emit({ kind: "progress", step: site.step, ...this.secrets.scrub(valuesOf(site), { message }, log) }),
      warn: (problem) => this.report.add([this.place({ ...problem, severity: "warning" }, site)]),
    };
  }

  /** Work that reaches outside: it waits its turn, and is announced. `idOf` gives the id to announce its end with. */
  async perform<Result>(
    step: Step,
    id: string | undefined,
    work: (releaseSlot: () => void) => Promise<Result>,
    idOf: (result: Result) => string | undefined,
  ): Promise<Result> {
    const releaseSlot = await new Promise<() => void>((grant) => this.limit(() => new Promise<void>(grant)));
    if (this.isStopped) {
      releaseSlot();
      throw skipped();
    }
    return this.announce(step, id, () => work(releaseSlot), idOf).finally(releaseSlot);
  }

  /** As `perform`, for work within a step that has its turn already. */
  async announce<Result>(
    step: Step,
    id: string | undefined,
    work: () => Promise<Result>,
    idOf: (result: Result) => string | undefined,
  ): Promise<Result> {
    try {
      this.emit({ kind: "started", step, id });
      const result = await work();
      this.emit({ kind: "done", step, id: idOf(result) });
      return result;
    } catch (thrown) {
      this.emit({ kind: "failed", step, diagnostics: this.explain(thrown, {}, "Internal error") });
      throw thrown;
    }
  }

  place({ severity, code, summary, detail, path, log }: Problem, site: CallSite): Diagnostic {
    const block = site.block ?? (site.key ? declaringBlock(this.environment.configuration.root, site.key) : undefined);
    const span = block && ((path && spanAt(block.body, path)) ?? block.span);
    return { severity, code, ...this.secrets.scrub(valuesOf(site), { summary, detail }, log), span, address: site.key };
  }

  /** Puts the flags on what a provider returned from a call. They come from `sources` at the same places. */
  restoreFlags({ provider }: Connection, schema: BlockSchema, returned: Value, ...sources: Value[]): Value {
    const value = withSchemaFlags(schema, sources.reduce(inheritFlags, returned));
    // A plugin's schema does not say which attributes are made from which.
    return provider.isPlugin ? this.secrets.concealEchoes(valuesOf({ values: sources, schema }), value) : value;
  }

  private explain(thrown: unknown, site: CallSite, summary: string): readonly Diagnostic[] {
    if (thrown instanceof DiagnosticError) return thrown.diagnostics;
    if (thrown instanceof ProviderError) return thrown.problems.map((problem) => this.place(problem, site));
    return [
      this.place(
        { severity: "error", summary, detail: thrown instanceof Error ? thrown.message : String(thrown) },
        site,
      ),
    ];
  }
}
