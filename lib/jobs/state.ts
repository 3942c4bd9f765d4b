import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import type { ResourceView } from "@/lib/review/resources";
import type { Redacted } from "@/lib/secrets/redacted";
import { decodeRecord } from "@/lib/state/encoding";
import { recordKey, type State } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import { parseJson } from "@/lib/values/json";
import type { Mapping } from "@/lib/values/value";

export type NewRecord = Readonly<{
  full: Buffer;
  redacted: ResourceView;
  objectId?: string;
  /** The key that the record had in the version before. */
  movedFrom?: string;
  image?: TaggedImage;
}>;

export type NewState = Readonly<{
  /** A state that moves in brings its own lineage and serial. */
  lineage: string;
  serial: number;
  records: readonly NewRecord[];
  /** An object of all the outputs. */
  outputs: Readonly<{ full: Buffer; redacted: Redacted }>;
}>;

/** A state in its full form, still encoded, as it is handed to an evaluation. */
export type EncodedState = Readonly<{ lineage: string; serial: number; records: readonly Buffer[]; outputs?: Buffer }>;

export const decodeState = ({ lineage, serial, records, outputs }: EncodedState): State => ({
  lineage,
  serial,
  records: new Map(records.map((bytes) => decodeRecord(String(bytes))).map((record) => [recordKey(record), record])),
  outputs: outputs ? (decodeValue(parseJson(String(outputs))) as Mapping).entries : new Map(),
});
