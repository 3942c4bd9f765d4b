/** A workspace that shares its outputs with the job's. An evaluation is told of no other, so no refusal can tell of one. */
export type SharedSource = Readonly<{
  id: string;
  name: string;
  /** The keys of the places that an admin has mapped to it. */
  aliases: readonly string[];
  /** 0 if nothing has been applied there. */
  serial: number;
  includesSensitive: boolean;
  /** Each one's encoded value. */
  outputs: ReadonlyMap<string, string>;
  /** The sensitive outputs that it keeps to itself. */
  withheld: readonly string[];
}>;

/** `ownPlaces` are the keys of the places that mean the job's own workspace. */
export type SharedOutputs = Readonly<{ sources: readonly SharedSource[]; ownPlaces: readonly string[] }>;

/** What a plan or an apply read of one source. Without `names`, its configuration may use any output. */
export type SourceRead = Readonly<{
  sourceId: string;
  serial: number;
  includesSensitive: boolean;
  addresses: readonly string[];
  names?: readonly string[];
}>;
