import type { ApplyContext, CallContext, Provider } from "@/lib/engine/provider";
import type { Json } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";
import { type Attributes, blockSchema, type Complaint, type Fields } from "./fields";
import { applyChange, importResource, planChange, readResource, upgradeState } from "./lifecycle";
import { type Draft, toAttributes, toDraft, withAttributes } from "./plain";
import { planFields, type Rules } from "./planning";
import type { NOTES, Notes } from "./private-data";
import { releaseCalls, type ReleaseDefinition } from "./release";
import { failCall, validateFields } from "./validation";

type Awaitable<Result> = Result | Promise<Result>;

/** Attributes that are named replace those on record; the rest stay. */
type Found<Of> = Partial<Attributes<Of>> & Readonly<{ [NOTES]?: Notes }>;

export type Planning<Of> = Readonly<{
  prior?: Attributes<Of>;
  planned: Draft<Of>;
  config: Draft<Of>;
  /** Nothing says which of the prior values were configured: they were imported, or another tool wrote them. */
  isAdopted: boolean;
  notes: Notes;
}>;

type Definition<Of> = Readonly<{
  schema: Of;
  /** For rules that span several arguments. */
  validate?(config: Draft<Of>): Complaint | undefined;
}>;

export type ResourceDefinition<Of, Client> = Definition<Of> &
  Readonly<{
    version?: number;
    /** See the provider's function of this name. */
    isMadeWhole?: boolean;
    release?: ReleaseDefinition<Of, Client>;
    /** Amends what the schema planned. `replace` names attributes that force a replacement besides the schema's. */
    plan?(
      client: Client,
      change: Planning<Of>,
      context: CallContext,
    ): Awaitable<Readonly<{ planned?: Partial<Draft<Of>>; replace?: readonly (keyof Of & string)[] }> | undefined>;
    /** Returns the id, at least. A `read` follows for whatever else the plan left unknown. */
    create(client: Client, planned: Attributes<Of>, context: ApplyContext, notes: Notes): Awaitable<Found<Of>>;
    /** Undefined when the object is gone. Without a `read`, the object lives in state alone. */
    read?(client: Client, prior: Attributes<Of>, context: CallContext, notes: Notes): Awaitable<Found<Of> | undefined>;
    update?(
      client: Client,
      change: Readonly<{ prior: Attributes<Of>; planned: Attributes<Of> }>,
      context: ApplyContext,
      notes: Notes,
    ): Awaitable<Found<Of> | void>;
    delete?(client: Client, prior: Attributes<Of>, context: ApplyContext): Awaitable<unknown>;
    /** What a `read` does not find out by itself. */
    import?(client: Client, id: string, context: CallContext): Awaitable<Found<Of>>;
    /** The id of the object that an interrupted `create` made, given what it passed to `context.intend`. */
    settle?(client: Client, note: Json, context: CallContext): Promise<string | undefined>;
  }>;

type DataSourceDefinition<Of, Client> = Definition<Of> &
  Readonly<{ read(client: Client, config: Attributes<Of>, context: CallContext): Awaitable<Found<Of>> }>;

/** A definition whose schema has been checked against its functions, and then forgotten. */
export type Resource<Client> = ResourceDefinition<Fields, Client>;
export type DataSource<Client> = DataSourceDefinition<Fields, Client>;

export const defineResource = <const Of extends Fields, Client = unknown>(
  definition: ResourceDefinition<Of, Client>,
): Resource<Client> => definition as unknown as Resource<Client>;

export const defineDataSource = <const Of extends Fields, Client = unknown>(
  definition: DataSourceDefinition<Of, Client>,
): DataSource<Client> => definition as unknown as DataSource<Client>;

type ProviderDefinition<Of, Client> = Rules &
  Pick<Provider, "version" | "legacyAttributes" | "move"> &
  Readonly<{
    schema?: Of;
    /** Makes what the resources talk to. It must contact nothing. */
    configure?(config: Draft<Of>, context: CallContext): Client;
    prepare?(client: Client, ...call: Parameters<NonNullable<Provider["prepare"]>>): Promise<void>;
    resources: Readonly<Record<string, Resource<Client>>>;
    dataSources?: Readonly<Record<string, DataSource<Client>>>;
  }>;

const schemas = (definitions: Readonly<Record<string, { schema: Fields; version?: number }>>) =>
  Object.fromEntries(
    Object.entries(definitions).map(([type, { schema, version }]) => [type, { ...blockSchema(schema), version }]),
  );

export function defineProvider<const Of extends Fields, Client = undefined>(
  definition: ProviderDefinition<Of, Client>,
): Provider {
  const { schema = {} as Of, resources, dataSources = {}, version, legacyAttributes, move, prepare } = definition;
  let client: Client;
  const bind = (type: string) => ({ resource: resources[type], client, rules: definition });

  return {
    version,
    legacyAttributes,
    move,
    schema: { provider: blockSchema(schema), resources: schemas(resources), dataSources: schemas(dataSources) },
    async validate(mode, type, config) {
      const { schema, validate } = (mode === "data" ? dataSources : resources)[type];
      const complaint = validate?.(toDraft(schema, config));
      return [...validateFields(schema, config), ...(complaint ? [{ severity: "error", ...complaint } as const] : [])];
    },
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
    async readData(type, config, context): Promise<Value> {
      const source = dataSources[type];
      const found = await source.read(client, toAttributes(source.schema, config), context);
      return withAttributes(source.schema, planFields(source.schema, config, config, {}), found);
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
