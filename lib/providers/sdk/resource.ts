import type { ApplyContext, CallContext, Problem, ReleaseCalls } from "@/lib/engine/provider";
import type { Condition } from "@/lib/engine/release/condition";
import type { Json } from "@/lib/values/json";
import type { Attributes, Complaint, Fields } from "./fields";
import type { Draft } from "./plain";
import type { Notes, NOTES } from "./private-data";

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
  validate?(config: Draft<Of>): (Complaint & Pick<Problem, "path">) | undefined;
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
    delete?(client: Client, prior: Attributes<Of>, context: ApplyContext, notes: Notes): Awaitable<unknown>;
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

/** A resource's part in a watched apply. Each function is as its namesake in ReleaseCalls. */
export type ReleaseDefinition<Of, Client> = Readonly<{
  retires?(prior: Attributes<Of>, created: readonly Draft<Of>[]): ReturnType<ReleaseCalls["retires"]>;
  serves?(object: Attributes<Of>): boolean;
  isFinal?: boolean;
  identifiedBy?: keyof Of & string;
  /** Gives notes for the object's `delete`. */
  setAside?(client: Client, object: Attributes<Of>, context: ApplyContext): Promise<Notes | undefined>;
  look?(client: Client, object: Attributes<Of>): Promise<Condition>;
  evidence?(client: Client, object: Attributes<Of>): Promise<string | undefined>;
  whyKept?(client: Client, object: Attributes<Of>, notes: Notes): Promise<string | undefined>;
  takeBack?(
    client: Client,
    made: Attributes<Of>,
    old: Attributes<Of> | undefined,
    context: CallContext,
  ): Promise<string | undefined>;
  /** Without it, an object that `read` finds changed gets an `update`. */
  restore?(client: Client, object: Attributes<Of>, shouldRun: boolean, context: ApplyContext): Promise<boolean>;
}>;
