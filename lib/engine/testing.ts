import { loadConfiguration } from "@/lib/config/load/load";
import { resolveVariables } from "@/lib/config/load/variables";
import { brief, filesOf } from "@/lib/config/testing";
import { builtinProviders } from "@/lib/providers/registry";
import { nameClaims } from "@/lib/providers/sdk/claims";
import { readStateFile, writeStateFile } from "@/lib/state/file";
import { emptyState, recordKey } from "@/lib/state/state";
import { fromJson, toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { object, string, unknown } from "@/lib/values/value";
import { apply } from "./apply/apply";
import { decodePlan, encodePlan } from "./plan/file";
import { plan } from "./plan/plan";
import { ProviderError } from "./provider";
import { settle } from "./recovery/settle";
import { blockType } from "./schema/schema";
import { Workings } from "./walk/workings";

const box = {
  attributes: {
    id: { type: t.string, computed: true },
    name: { type: t.string, required: true },
    note: { type: t.string, optional: true },
    uses: { type: t.list(t.string), optional: true },
    env: { type: t.set(t.string), optional: true },
  },
};
const refuse = (detail, path?) => {
  throw new ProviderError([{ severity: "error", summary: "Refused", detail, path }]);
};
const withId = (value, id) => object([...value.entries, ["id", id]]);

/**
 * The `fake` provider's boxes live in `world`, by id. A new name replaces a box. `hooks.before` and `hooks.after` run
 * around each change to the world, and may throw.
 */
function fakeProvider(project) {
  const { world, hooks } = project;
  async function change(label, work) {
    await hooks.before?.(label);
    work();
    project.log.push(label);
    await hooks.after?.(label);
  }
  return {
    version: "2.0.0",
    schema: {
      provider: { attributes: { host: { type: t.string, optional: true } } },
      resources: { fake_box: box },
      dataSources: {},
    },
    claims: nameClaims,
    legacyAttributes: { fake_box: { title: { replacement: "name", read: (value) => value.entries.get("name") } } },
    validate: async (_mode, _type, config) =>
      toJson(config).note?.startsWith("bad") ? refuse(`No "${toJson(config).note}".`, ["note"]) : [],
    async configure(config) {
      this.host = toJson(config).host;
    },
    upgrade: async (_type, _version, attributes) => fromJson(attributes, blockType(box)),
    async read(_type, { value }) {
      const found = world.get(toJson(value).id);
      return found && { value: fromJson(found, blockType(box)) };
    },
    planChange: async (_type, { prior, proposed }) => ({
      value: prior ? proposed : withId(proposed, unknown(t.string)),
      replacePaths: [["name"]],
    }),
    async applyChange({ prior, planned }, context) {
      const { id = `id${++project.made}`, name } = {
        ...toJson((planned ?? prior).value),
        ...(!prior && { id: undefined }),
      };
      const at = this.host ? ` at ${this.host}` : "";
      if (!planned) return void (await change(`delete ${name}${at}`, () => world.delete(id)));
      const value = withId(planned.value, string(id));
      if (!prior) await context.intend(id);
      await change(`${prior ? "update" : "create"} ${name}${at}`, () => world.set(id, toJson(value)));
      if (!prior) await context.identify(id);
      if (hooks.identified) context.releaseSlot();
      await hooks.identified?.(id);
      return { value };
    },
    settle: async (_type, id) => (await hooks.settle?.(), world.has(id) ? id : undefined),
  };
}

const builtin = builtinProviders({ docker: {}, localFiles: true });

/** A configuration with its state and its world. Plans and state pass through their files, as they do in use. */
export class Project {
  state = emptyState("lineage");
  world = new Map();
  made = 0;
  log = [];
  hooks = {};
  entries = [];
  extras = {};

  constructor(public texts) {}

  get environment() {
    const files = filesOf(this.texts);
    const providers = async (source) => (source === "hashicorp/fake" ? fakeProvider(this) : builtin(source));
    return { configuration: loadConfiguration(files), files, providers, workspace: "default", ...this.extras };
  }

  async plan({ variables = {}, keepsWorkings = false, ...options } = {}) {
    const { environment, state } = this;
    const inputs = Object.entries(variables).map(([name, text]) => ({ name, text, origin: "flag", source: "-var" }));
    const { values } = resolveVariables(environment.configuration, inputs);
    const workings = keepsWorkings ? new Workings({ ...environment, variables: values }) : undefined;
    const result = await plan(environment, {
      state,
      variables: values,
      options: { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [], ...options },
      workings,
    });
    return workings ? { ...result, environment, workings } : result;
  }

  /** What a plan would do, or else why there is none. */
  async preview(options?) {
    const { plan, diagnostics } = await this.plan(options);
    if (!plan) return errorsOf(diagnostics);
    return plan.changes
      .filter(({ action }) => action !== "no-op")
      .map((change) => `${change.action} ${recordKey(change)}`);
  }

  async applyPlan(plan, input = {}) {
    [this.log, this.entries] = [[], []];
    const journal = { append: async (entry) => void this.entries.push(entry) };
    const result = await apply(this.environment, {
      plan: decodePlan(encodePlan(plan)),
      journal,
      runId: "run",
      ...input,
    });
    this.state = readStateFile(writeStateFile(result.state));
    return result;
  }

  /** Resolves to the errors. */
  async apply(options?, input?) {
    const planned = await this.plan(options);
    return errorsOf((planned.plan ? await this.applyPlan(planned.plan, input) : planned).diagnostics);
  }

  async settle(entries) {
    const result = await settle(this.environment, { state: this.state, entries });
    this.state = result.state;
    return result;
  }

  get recordedIds() {
    return [...this.state.records.values()].map(({ attributes }) => attributes.id).sort();
  }

  get worldIds() {
    return [...this.world.keys()].sort();
  }
}

export const errorsOf = (diagnostics) => diagnostics.filter(({ severity }) => severity === "error").map(brief);

/** A `fake_box` block, one line for each of its settings. */
export const boxBlock = (label, ...settings) => `resource "fake_box" "${label}" {\n${settings.join("\n")}\n}\n`;
export const createFirst = "lifecycle { create_before_destroy = true }";

export const failing = (label) => (step) => {
  if (step === label) refuse(`Cannot ${label}.`);
};
