import protobuf from "protobufjs";

export type Version = 5 | 6;

/**
 * The fields of Terraform's plugin protocol that are used here. A schema is left as bytes, which is the same on the
 * wire, so that only those in use are decoded.
 */
const definition = (version: Version): string => `
  syntax = "proto3";
  message Packed { bytes msgpack = 1; bytes json = 2; }
  message Raw { bytes json = 1; map<string, string> flatmap = 2; }
  message Step { oneof choice { string name = 1; string key = 2; int32 index = 3; } }
  message Path { repeated Step steps = 1; }
  message Note { int32 severity = 1; string summary = 2; string detail = 3; Path path = 4; }
  message Abilities { bool deferral = 1; bool writeOnly = 2; }

  message Schema { int32 version = 1; Block block = 2; }
  message Block { repeated Attribute attributes = 2; repeated Nested blocks = 3; }
  message Nested { string name = 1; Block block = 2; int32 nesting = 3; int32 minItems = 4; int32 maxItems = 5; }
  message Structure { repeated Attribute attributes = 1; int32 nesting = 3; }
  message Attribute {
    string name = 1; bytes type = 2; bool required = 4; bool optional = 5; bool computed = 6; bool sensitive = 7;
    ${version === 5 ? "bool writeOnly = 10;" : "Structure structure = 10; bool writeOnly = 11;"}
  }
  message Parameter { string name = 1; bytes type = 2; bool nullable = 3; bool takesUnknown = 4; }
  message Returns { bytes type = 1; }
  message Signature { repeated Parameter parameters = 1; Parameter rest = 2; Returns returns = 3; }
  message Offers { bool plansDeletes = 1; bool startsWithoutSchema = 2; bool moves = 3; }

  message Empty {}
  message Output { bytes data = 2; }
  message Notes { repeated Note notes = 1; }
  message Schemas {
    bytes provider = 1; map<string, bytes> resources = 2; map<string, bytes> dataSources = 3; repeated Note notes = 4;
    bytes meta = 5; Offers offers = 6; map<string, bytes> functions = 7; map<string, bytes> ephemerals = 8;
  }
  message CheckProvider { Packed config = 1; }
  message ProviderChecked { repeated Note notes = 2; }
  message Check { string type = 1; Packed config = 2; Abilities abilities = 3; }
  message Configure { string release = 1; Packed config = 2; Abilities abilities = 3; }
  message Upgrade { string type = 1; int32 version = 2; Raw raw = 3; }
  message Read { string type = 1; Packed prior = 2; bytes private = 3; Packed meta = 4; Abilities abilities = 5; }
  message Found { Packed value = 1; repeated Note notes = 2; bytes private = 3; }
  message ReadData { string type = 1; Packed config = 2; Packed meta = 3; Abilities abilities = 4; }
  message DataFound { Packed value = 1; repeated Note notes = 2; }
  message Plan {
    string type = 1; Packed prior = 2; Packed proposed = 3; Packed config = 4; bytes private = 5; Packed meta = 6;
    Abilities abilities = 7;
  }
  message Planned { Packed value = 1; repeated Path replace = 2; bytes private = 3; repeated Note notes = 4; bool isLegacy = 5; }
  message Apply { string type = 1; Packed prior = 2; Packed planned = 3; Packed config = 4; bytes private = 5; Packed meta = 6; }
  message Applied { Packed value = 1; bytes private = 2; repeated Note notes = 3; bool isLegacy = 4; }
  message Import { string type = 1; string id = 2; Abilities abilities = 3; }
  message ImportedObject { string type = 1; Packed value = 2; bytes private = 3; }
  message Imported { repeated ImportedObject objects = 1; repeated Note notes = 2; }
  message Move { string provider = 1; string from = 2; int32 version = 3; Raw raw = 4; string type = 5; bytes private = 6; }
  message Time { int64 seconds = 1; int32 nanos = 2; }
  message Opened { repeated Note notes = 1; Time renewAt = 2; Packed value = 3; bytes private = 4; }
  message Held { string type = 1; bytes private = 2; }
  message Renewed { repeated Note notes = 1; Time renewAt = 2; bytes private = 3; }
  message Call { string name = 1; repeated Packed args = 2; }
  message Refusal { string text = 1; optional int32 argument = 2; }
  message Called { Packed value = 1; Refusal refusal = 2; }
`;

/** Each call's name in protocol 6, its two messages, and its name in protocol 5 if that differs. */
export const methods = {
  schemas: ["GetProviderSchema", "Empty", "Schemas", "GetSchema"],
  checkProvider: ["ValidateProviderConfig", "CheckProvider", "ProviderChecked", "PrepareProviderConfig"],
  checkResource: ["ValidateResourceConfig", "Check", "Notes", "ValidateResourceTypeConfig"],
  checkData: ["ValidateDataResourceConfig", "Check", "Notes", "ValidateDataSourceConfig"],
  configure: ["ConfigureProvider", "Configure", "Notes", "Configure"],
  upgrade: ["UpgradeResourceState", "Upgrade", "Found"],
  read: ["ReadResource", "Read", "Found"],
  readData: ["ReadDataSource", "ReadData", "DataFound"],
  plan: ["PlanResourceChange", "Plan", "Planned"],
  apply: ["ApplyResourceChange", "Apply", "Applied"],
  import: ["ImportResourceState", "Import", "Imported"],
  move: ["MoveResourceState", "Move", "Found"],
  checkEphemeral: ["ValidateEphemeralResourceConfig", "Check", "Notes"],
  open: ["OpenEphemeralResource", "Check", "Opened"],
  renew: ["RenewEphemeralResource", "Held", "Renewed"],
  close: ["CloseEphemeralResource", "Held", "Notes"],
  callFunction: ["CallFunction", "Call", "Called"],
  stop: ["StopProvider", "Empty", "Empty", "Stop"],
} as const satisfies Record<string, readonly string[]>;

export type Method = keyof typeof methods;

export type Packed = Readonly<{ msgpack?: Uint8Array; json?: Uint8Array }>;
export type WirePath = Readonly<{
  steps: readonly Readonly<{ choice: "name" | "key" | "index"; name: string; key: string; index: number }>[];
}>;
export type Note = Readonly<{ severity: number; summary: string; detail: string; path: WirePath | null }>;
export type WireObject = Readonly<{ value: Packed | null; private?: Uint8Array }>;

/** The fields of all answers together. Each has those that the definition gives it. */
export type Answer = WireObject &
  Readonly<{
    notes: readonly Note[];
    replace: readonly WirePath[];
    isLegacy: boolean;
    /** `seconds` is a Long where that package is installed. */
    renewAt?: Readonly<{ seconds: number | object; nanos: number }> | null;
    refusal?: Readonly<{ text: string; argument: number | null }> | null;
    objects: readonly (WireObject & Readonly<{ type: string }>)[];
  }>;

const roots = new Map<Version, protobuf.Root>();

export function messageType(version: Version, name: string): protobuf.Type {
  if (!roots.has(version)) roots.set(version, protobuf.parse(definition(version)).root);
  return roots.get(version)!.lookupType(name);
}

export const decodeMessage = <Message>(version: Version, name: string, bytes: Uint8Array): Message =>
  messageType(version, name).decode(bytes) as Message;

export function route(version: Version, method: Method): { path: string; request: string; answer: string } {
  const [name, request, answer, older = name]: readonly string[] = methods[method];
  return { path: `/tfplugin${version}.Provider/${version === 5 ? older : name}`, request, answer };
}
