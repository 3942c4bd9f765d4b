export type ArgumentShape = Readonly<{ type: string; required?: boolean; readOnly?: boolean; deprecated?: string }>;

/** What an editor needs of a block's schema. */
export type Shape = Readonly<{
  attributes: Readonly<Record<string, ArgumentShape>>;
  blocks?: Readonly<Record<string, Shape>>;
  /** Attributes of an older provider that can still be read, each with its successor. */
  legacy?: Readonly<Record<string, string>>;
}>;

/** A type is named by its block's header, as "resource.docker_container", "data.docker_image" or "provider.docker". */
export type Schemas = Readonly<{
  types: readonly string[];
  /** A plugin has too many to send, so those come when they are asked for. */
  shapes: Readonly<Record<string, Shape>>;
  functions: readonly string[];
}>;

export const NO_SCHEMAS: Schemas = { types: [], shapes: {}, functions: [] };

/** Looks up a name that a user wrote, which may be `constructor`. */
export const named = <Item>(record: Readonly<Record<string, Item>> | undefined, name: string): Item | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

/** A name that ends in "!" is required. */
const shape = (names: string, blocks?: Shape["blocks"]): Shape => ({
  attributes: Object.fromEntries(
    (names.match(/\S+/g) ?? []).map((name) => [name.replace("!", ""), { type: "", required: name.endsWith("!") }]),
  ),
  blocks,
});

const condition = shape("condition! error_message!");
const conditions = { precondition: condition, postcondition: condition };

/** Terraform's own part of each top-level block. */
export const LANGUAGE: Readonly<Record<string, Shape>> = {
  resource: shape("count for_each provider depends_on", {
    lifecycle: shape("create_before_destroy prevent_destroy ignore_changes replace_triggered_by enabled", conditions),
    provisioner: shape("command when on_failure environment working_dir interpreter"),
    connection: shape(""),
  }),
  data: shape("count for_each provider depends_on", { lifecycle: shape("enabled", conditions) }),
  ephemeral: shape("count for_each provider depends_on", { lifecycle: shape("enabled", conditions) }),
  provider: shape("alias version for_each"),
  variable: shape("type default description sensitive nullable ephemeral deprecated", { validation: condition }),
  output: shape("value! description sensitive ephemeral depends_on", { precondition: condition }),
  module: shape("source! version count for_each providers depends_on", { lifecycle: shape("enabled") }),
  locals: shape(""),
  terraform: shape("required_version", { required_providers: shape("") }),
  moved: shape("from! to!"),
  import: shape("to! id for_each provider"),
  removed: shape("from!", { lifecycle: shape("destroy") }),
  check: shape("", { assert: condition }),
};

export const DYNAMIC = shape("for_each! iterator labels", { content: shape("") });

export const merged = (own: Shape, language: Shape): Shape => ({
  attributes: { ...own.attributes, ...language.attributes },
  blocks: { ...own.blocks, ...language.blocks },
});
