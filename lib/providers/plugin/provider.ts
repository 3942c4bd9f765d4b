import { setMaxListeners } from "node:events";
import { departure } from "@/lib/engine/plan/diff";
import {
  type CallContext,
  type Change,
  FailedChange,
  type Problem,
  type Provider,
  ProviderError,
  type Recorded,
  type Stored,
} from "@/lib/engine/provider";
import { blockType } from "@/lib/engine/schema/schema";
import { fromStoredJson } from "@/lib/engine/schema/stored-json";
import { nameClaims } from "@/lib/providers/sdk/claims";
import { isKnown } from "@/lib/values/compare";
import { ConversionError } from "@/lib/values/convert";
import { stringifyJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { withoutUnknowns } from "@/lib/values/unknowns";
import type { Value } from "@/lib/values/value";
import { hasErrors, objectOf, pathOf, pluginBug, problemsOf, throwErrors, tidy } from "./answers";
import { pluginEphemerals } from "./ephemerals";
import { pluginFunctions } from "./functions";
import { pack } from "./packing";
import { unfaithfulPath } from "./plan-check";
import type { Pool } from "./pool";
import type { PluginProcess } from "./process";
import type { Answer, Method, Packed } from "./protocol";
import type { Description } from "./schemas";

/** Plugins turn features on by Terraform's version. */
const RELEASE = "1.15.0";

const privateOf = (stored?: Pick<Stored, "private">): Buffer => Buffer.from(stored?.private ?? "", "base64");
const rawState = ({ attributes, isFlat }: Pick<Recorded, "attributes" | "isFlat">): object =>
  isFlat ? { flatmap: attributes } : { json: Buffer.from(stringifyJson(attributes)) };

function blame(summary: string, what: string): never {
  throw new ProviderError([pluginBug(summary, what)]);
}

/** One configuration of a plugin. Its process is configured when the engine starts it, or at the first call that needs it. */
export function pluginProvider(source: string, description: Description, pool: Pool): Provider {
  const { schema } = description;
  const common = { abilities: { writeOnly: true }, meta: description.hasMeta ? pack(undefined, t.dynamic) : undefined };
  const packed = (type: string, value?: Value): Packed => pack(value, blockType(schema.resources[type]));
  let settings: Value | undefined;
  let isStopping = false;

  function configured(context?: CallContext): Promise<PluginProcess> {
    return (
      pool.of(provider) ??
      pool.claim(provider, async (process) => {
        const request = { ...common, release: RELEASE, config: pack(settings, blockType(schema.provider)) };
        for (const method of ["checkProvider", "configure"] as const)
          throwErrors(problemsOf((await send(process, method, request, context)).notes), context);
      })
    );
  }

  /** An interrupt asks the plugin to wind up its calls, which then answer with what they had done. */
  async function send(process: PluginProcess, method: Method, request: object, context?: CallContext): Promise<Answer> {
    function stop(): void {
      if (!isStopping) process.call("stop", {}).catch(() => {});
      isStopping = true;
    }
    if (context) setMaxListeners(0, context.signal);
    context?.signal.addEventListener("abort", stop);
    try {
      return await process.call(method, { ...common, ...request });
    } finally {
      context?.signal.removeEventListener("abort", stop);
    }
  }

  async function ask(method: Method, request: object, context?: CallContext): Promise<Answer> {
    const answer = await send(await (settings ? configured(context) : pool.any()), method, request, context);
    throwErrors(problemsOf(answer.notes), context);
    return answer;
  }

  async function check(method: Method, request: object): Promise<Problem[]> {
    return problemsOf((await send(await (pool.of(provider) ?? pool.any()), method, request)).notes);
  }

  function applyProblems({ planned }: Change, result: Stored | undefined, { isLegacy }: Answer): Problem[] {
    const bug = (what: string): Problem[] => [pluginBug("Provider produced inconsistent result after apply", what)];
    if (!planned || !result)
      return planned ? bug("It returned no object") : result ? bug("The object is still there") : [];
    if (!isKnown(result.value))
      return [pluginBug("Provider returned invalid result object after apply", "It left a value unknown")];
    // The legacy SDK cannot keep to a plan exactly, and says so.
    const path = isLegacy ? undefined : departure(planned.value, result.value);
    return path ? bug(`"${path[0]}" is not as it was planned`) : [];
  }

  const provider: Provider = {
    schema,
    isPlugin: true,
    // The protocol has no way to say what is unique.
    claims: nameClaims,
    ephemerals: pluginEphemerals(description.ephemerals, { check, ask }),
    functions: pluginFunctions(description.functions, pool),
    validateProvider: (config) => check("checkProvider", { config: pack(config, blockType(schema.provider)) }),
    validate: (mode, type, config) =>
      mode === "data"
        ? check("checkData", { type, config: pack(config, blockType(schema.dataSources[type])) })
        : check("checkResource", { type, config: packed(type, config) }),
    configure: async (config) => void (settings = config),
    start: async (context) => void (await configured(context)),

    async upgrade(type, version, attributes, isFlat) {
      const resource = schema.resources[type];
      if (version > resource.version!) {
        const detail = `This ${type} was saved by a newer ${source}. Select that version, or a later one.`;
        throw new ProviderError([
          { severity: "error", summary: "Resource instance managed by newer provider version", detail },
        ]);
      }
      try {
        // Only looking at state is not worth a process.
        if (version === resource.version && !isFlat && !pool.of(provider))
          return tidy(resource, fromStoredJson(attributes, blockType(resource)));
      } catch (thrown) {
        if (!(thrown instanceof ConversionError)) throw thrown;
      }
      const upgraded = objectOf(
        resource,
        await ask("upgrade", { type, version, raw: rawState({ attributes, isFlat }) }),
      );
      return withoutUnknowns(upgraded?.value ?? blame("Invalid resource state upgrade", "It returned no object"));
    },

    async read(type, prior, context) {
      const request = { type, prior: packed(type, prior.value), private: privateOf(prior) };
      const found = objectOf(schema.resources[type], await ask("read", request, context));
      return found && { ...found, value: withoutUnknowns(found.value) };
    },

    async planChange(type, { prior, config, proposed }, context) {
      const resource = schema.resources[type];
      const values = {
        prior: packed(type, prior?.value),
        config: packed(type, config),
        proposed: packed(type, tidy(resource, proposed)),
      };
      const answer = await ask("plan", { type, ...values, private: privateOf(prior) }, context);
      const planned = objectOf(resource, answer) ?? blame("Provider produced invalid plan", "It planned no object");
      const { isLegacy } = answer;
      const path = !isLegacy && unfaithfulPath(resource, { prior: prior?.value, config, planned: planned.value });
      if (path) blame("Provider produced invalid plan", `What it planned for "${path[0]}" is not what is configured`);
      const replacePaths = new Map(answer.replace.map(pathOf).map((steps) => [JSON.stringify(steps), steps]));
      return { ...planned, isLegacy, replacePaths: [...replacePaths.values()] };
    },

    async planDelete(type, prior, context) {
      const values = { prior: packed(type, prior.value), config: packed(type), proposed: packed(type) };
      if (description.plansDeletes) await ask("plan", { type, ...values, private: privateOf(prior) }, context);
    },

    async applyChange(change, context) {
      const { type, prior, planned, config } = change;
      const process = await configured(context).catch((thrown) => {
        throw thrown instanceof ProviderError ? new FailedChange(thrown.problems) : thrown;
      });
      // A call that is never sent leaves no doubt.
      if (process.failure) throw new FailedChange(process.failure.problems);
      if (context.signal.aborted) throw new FailedChange([]);
      const values = {
        prior: packed(type, prior?.value),
        planned: packed(type, planned?.value),
        config: packed(type, config),
      };
      const answer = await send(process, "apply", { type, ...values, private: privateOf(planned ?? prior) }, context);
      const [result, problems] = [objectOf(schema.resources[type], answer), problemsOf(answer.notes)];
      if (!hasErrors(problems)) problems.push(...applyProblems(change, result, answer));
      if (hasErrors(problems))
        throw new FailedChange(problems, result && { ...result, value: withoutUnknowns(result.value) });
      for (const problem of problems) context.warn(problem);
      return result;
    },

    async import(type, id, context) {
      // Some old providers also return the object's neighbours, which have no address to go to.
      const wire = (await ask("import", { type, id }, context)).objects.find((object) => object.type === type);
      const stub = wire && objectOf(schema.resources[type], wire);
      if (stub) return { ...stub, value: withoutUnknowns(stub.value) };
      const detail = `The provider found no ${type} "${id}".`;
      throw new ProviderError([{ severity: "error", summary: "Import returned no resources", detail }]);
    },

    async move(type, from) {
      if (!description.moves) return undefined;
      const origin = { provider: from.provider.split('"')[1], from: from.type, version: from.schemaVersion };
      const answer = await ask("move", { type, ...origin, raw: rawState(from), private: privateOf(from) });
      return objectOf(schema.resources[type], answer);
    },

    async readData(type, config, context) {
      const dataSource = schema.dataSources[type];
      const found = objectOf(
        dataSource,
        await ask("readData", { type, config: pack(config, blockType(dataSource)) }, context),
      );
      return withoutUnknowns(found?.value ?? blame("Provider produced null object", "It read nothing"));
    },
  };
  return provider;
}
