// `provider::NAME::FUNCTION(…)`, where NAME is in the module's `required_providers`.
import type { Configuration, Module } from "@/lib/config/module";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { didYouMean } from "@/lib/hcl/suggest";
import { admit, FunctionError, type TerraformFunction } from "@/lib/language/functions/define";
import { functions } from "@/lib/language/functions/table";
import type { Scope } from "@/lib/language/scope";
import { isKnown } from "@/lib/values/compare";
import { deepFlags, joinFlags, withFlags, withoutFlags } from "@/lib/values/flags";
import { type Flags, unknown, type Value } from "@/lib/values/value";
import type { Environment } from "./environment";
import { type FunctionCalls, ProviderError, type ProviderFactory } from "./provider";
import { RunSecrets } from "./run-secrets";
import { own } from "./schema/schema";

/** The built-in providers whose functions are in the language's own table, each with its name there. */
const BUILT_IN = new Map([
  ["terraform.io/builtin/terraform", "terraform"],
  ["hashicorp/time", "time"],
  ["hashicorp/local", "local"],
]);

/** One provider's functions, or why they cannot be had. */
type Library = { calls?: FunctionCalls; secrets: RunSecrets; failure?: unknown };

/** By source. They outlast a walk, since causes evaluate the configuration again. */
const libraries = new WeakMap<ProviderFactory, Map<string, Library>>();
const called = new WeakMap<Configuration, readonly string[]>();

/** A template file is read only when it is rendered, so with one in use any provider may be called. */
function sourcesCalledIn({ modules }: Configuration, texts: readonly string[]): string[] {
  const required = modules.flatMap(({ requirements }) => [...requirements]);
  const isCalled = (name: string): boolean =>
    texts.some(
      (text) => /templatefile\s*\(/.test(text) || (text.includes("::") && RegExp(`::\\s*${name}\\s*::`).test(text)),
    );
  const names = new Set([...new Set(required.map(([name]) => name))].filter(isCalled));
  const sources = required.flatMap(([name, { source }]) => (names.has(name) && !BUILT_IN.has(source) ? source : []));
  return [...new Set(sources)];
}

/** Starts the plugins whose functions the configuration may call, or a line of the console. One that fails says so at a call. */
export async function startFunctions({ configuration, providers, secrets }: Environment, line?: string): Promise<void> {
  if (!called.has(configuration)) {
    const texts = configuration.sources.map(({ text }) => text);
    called.set(configuration, sourcesCalledIn(configuration, texts));
  }
  const sources = line === undefined ? called.get(configuration)! : sourcesCalledIn(configuration, [line]);
  if (sources.length > 0 && !libraries.has(providers)) libraries.set(providers, new Map());
  for (const source of sources) {
    const library: Library = { secrets: new RunSecrets(secrets) };
    try {
      library.calls = (await providers(source)).functions;
      await library.calls?.start();
    } catch (failure) {
      library.failure = failure;
    }
    libraries.get(providers)!.set(source, library);
  }
}

/** A plugin that is missing or has died has given no answer, so `try` and `can` must not pass over it. */
function failPlugin(thrown: unknown, secrets: RunSecrets): never {
  if (!(thrown instanceof ProviderError)) throw thrown;
  throw new DiagnosticError(
    thrown.problems.map(({ severity, summary, detail, log }) => ({
      severity,
      ...secrets.scrub([], { summary, detail }, log),
    })),
  );
}

function pluginFunction(calls: FunctionCalls, name: string, secrets: RunSecrets): TerraformFunction {
  const { parameters, variadic, returns } = calls.signatures[name];
  const at = (position: number) => parameters[Math.min(position, parameters.length - 1)];
  function run(args: readonly Value[]): Value {
    // What the plugin prints as it dies may hold the arguments of any call.
    for (const argument of args) secrets.noteVariable(argument);
    try {
      return secrets.concealEchoes([], calls.call(name, args.map(withoutFlags)));
    } catch (thrown) {
      if (!(thrown instanceof FunctionError)) failPlugin(thrown, secrets);
      const { reason } = secrets.scrub([], { reason: thrown.message.replace(/\.\s*$/, "") });
      throw new FunctionError(reason, thrown.argument, true);
    }
  }
  return {
    parameters: parameters.map((parameter) => parameter.name),
    variadic,
    call(given) {
      const args = given.map((value, position) => admit(value, at(position), position));
      const isReady = args.every((value, position) => at(position).takesUnknown || isKnown(value));
      return withFlags(isReady ? run(args) : unknown(returns), args.map(deepFlags).reduce<Flags>(joinFlags, {}));
    },
  };
}

/** How one module's expressions find the functions of its providers. */
export function providerFunctions(
  providers: ProviderFactory | undefined,
  { requirements }: Module,
): Scope["providerFunction"] {
  return (written) => {
    const [, provider, name = "", ...more] = written.split("::");
    const source = more.length === 0 ? requirements.get(provider)?.source : undefined;
    if (!source) return undefined;
    if (BUILT_IN.has(source)) {
      const found = functions.get(`provider::${BUILT_IN.get(source)}::${name}`);
      if (found) return found;
    }
    const { calls, secrets, failure } = (providers && libraries.get(providers)?.get(source)) ?? {};
    if (failure) failPlugin(failure, secrets!);
    if (calls && own(calls.signatures, name)) return pluginFunction(calls, name, secrets!);
    const prefix = `provider::${BUILT_IN.get(source)}::`;
    const names = calls
      ? Object.keys(calls.signatures)
      : [...functions.keys()].flatMap((known) => (known.startsWith(prefix) ? known.slice(prefix.length) : []));
    return `The provider ${source} has no function "${name}".${didYouMean(name, names)}`;
  };
}
