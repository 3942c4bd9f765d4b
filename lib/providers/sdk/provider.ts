import type { CallContext, Problem, Provider } from "@/lib/engine/provider";
import type { Value } from "@/lib/values/value";
import { blockSchema, type Fields } from "./fields";
import { applyChange, importResource, planChange, readResource, upgradeState } from "./lifecycle";
import { type Draft, toAttributes, toDraft, withAttributes } from "./plain";
import { planFields, type Rules } from "./planning";
import { releaseCalls } from "./release";
import type { DataSource, Resource } from "./resource";
import { failCall, validateFields } from "./validation";

type ProviderDefinition<Of, Client> = Rules &
  Pick<Provider, "version" | "legacyAttributes" | "move"> &
  Readonly<{
    schema?: Of;
    /** Makes what the resources talk to. It must contact nothing. */
    configure?(config: Draft<Of>, context: CallContext): Client;
    prepare?(client: Client, ...call: Parameters<NonNullable<Provider["prepare"]>>): Promise<void>;
    resources: Readonly<Record<string, Resource<Client>>>;
    dataSources?: Readonly<Record<string, DataSource<Client>>>;
    /** One that needs no closing is opened as a data source is read. */
    ephemerals?: Readonly<Record<string, DataSource<Client>>>;
  }>;

const schemas = (definitions: Readonly<Record<string, { schema: Fields; version?: number }>>) =>
  Object.fromEntries(
    Object.entries(definitions).map(([type, { schema, version }]) => [type, { ...blockSchema(schema), version }]),
  );

function problemsOf({ schema, validate }: Pick<DataSource<unknown>, "schema" | "validate">, config: Value): Problem[] {
  const complaint = validate?.(toDraft(schema, config));
  const problems = validateFields(schema, config);
  return complaint ? [...problems, { severity: "error", ...complaint }] : problems;
}

export function defineProvider<const Of extends Fields, Client = undefined>(
  definition: ProviderDefinition<Of, Client>,
): Provider {
  const {
    schema = {} as Of,
    resources,
    dataSources = {},
    ephemerals,
    version,
    legacyAttributes,
    move,
    prepare,
  } = definition;
  let client: Client;
  const bind = (type: string) => ({ resource: resources[type], client, rules: definition });
  async function read(source: DataSource<Client>, config: Value, context: CallContext): Promise<Value> {
    const planned = planFields(source.schema, config, config, {});
    return withAttributes(
      source.schema,
      planned,
      await source.read(client, toAttributes(source.schema, config), context),
    );
  }

  return {
    version,
    legacyAttributes,
    move,
    schema: { provider: blockSchema(schema), resources: schemas(resources), dataSources: schemas(dataSources) },
    validate: async (mode, type, config) => problemsOf((mode === "data" ? dataSources : resources)[type], config),
    async configure(config, context) {
      if (definition.configure) client = definition.configure(toDraft(schema, config), context);
    },
    async upgrade(type, schemaVersion, attributes) {
      if (schemaVersion <= (resources[type].version ?? 0)) return upgradeState(resources[type].schema, attributes);
      failCall(
        "Resource instance managed by newer provider version",
        `This ${type} was saved in format ${schemaVersion}, by a provider newer than the built-in one (${version}).`,
      );
    },
    read: (type, prior, context) => readResource(bind(type), prior, context),
    planChange: (type, change, context) => planChange(bind(type), change, context),
    applyChange: (change, context) => applyChange(bind(change.type), change, context),
    import: (type, id, context) => importResource(bind(type), type, id, context),
    readData: (type, config, context) => read(dataSources[type], config, context),
    ephemerals: ephemerals && {
      schemas: schemas(ephemerals),
      validate: async (type, config) => problemsOf(ephemerals[type], config),
      open: async (type, config, context) => ({ value: await read(ephemerals[type], config, context) }),
    },
    prepare: prepare && ((...call) => prepare(client, ...call)),
    release: releaseCalls(bind),
    isMadeWhole: (type) => resources[type].isMadeWhole === true,
    // The engine makes intents durable, which takes time, only for a provider that can settle them.
    settle: Object.values(resources).some(({ settle }) => settle)
      ? async (type, note, context) => resources[type].settle?.(client, note, context)
      : undefined,
  };
}
