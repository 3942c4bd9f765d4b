import type { InstanceAddress } from "@/lib/config/addresses/address";
import type { Connection, Execution } from "@/lib/engine/execution";
import { journalledConfig, type Ledger } from "@/lib/engine/recovery/ledger";
import type { CheckResult, StateRecord } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import type { Json } from "@/lib/values/json";

/** One change of the plan, with what it takes to reverse it. */
export type Reversal = Readonly<{
  key: string;
  before?: StateRecord;
  /** Where the record was before the plan moved it. */
  movedFrom?: InstanceAddress;
  isImported?: boolean;
  isUpdate?: boolean;
  /** Undo leaves the object alone, and takes back only what was done to its record: a move, an import or a forget. */
  isFinal?: boolean;
  /** How the old object was doing as the apply began, if it is one that runs. */
  was?: "well" | "failing" | "stopped";
  /** The id of the image that it ran. Its record may have only a tag. */
  imageId?: string;
}>;

/** A record that Finish deletes, and the key that Terraform would announce that delete under. */
export type Discard = Readonly<{ key: string; stepKey: string }>;

export type UndoCause = "failure" | "request" | "stop" | "crash";

/** What is left to do for a release that stays. */
export type Completion = Readonly<{ batches: Discard[][]; outputs: [string, Json][]; checks?: readonly CheckResult[] }>;

type Notes = {
  /** Written before the first step of a watched apply that changes something that runs. */
  release: Readonly<{ runId: string; milliseconds: number; leavesFailure?: boolean; reversals: readonly Reversal[] }>;
  /** Written before a watch, so that a release can be kept though its apply has died. */
  watch: Completion;
  /** The release has proved itself. */
  finish: Completion;
  undo: UndoCause;
  /** The release failed, and stays as it is. */
  left: true;
  [flag: `${"touched" | "remade"} ${string}`]: true;
  /** When an old object was stopped, and when it ran again, by this machine's clock. */
  [time: `${"down" | "up"} ${string}`]: string;
  /** Undo has begun to make an old object again. Until that ends, whatever has its key is not yet that object. */
  [flag: `remaking ${string}`]: boolean;
  remade: (readonly [string, string])[];
};

type Side = "old" | "new";

/** All that Finish and Undo go by. It is journalled, so they work alike in the apply and after its crash. */
export class ReleaseNotes {
  /** Those of the apply, which know what it has prepared. Their configurations have the ephemeral values too. */
  readonly #connections = new Map<string, Connection>();

  constructor(readonly ledger: Ledger) {}

  get<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    return this.ledger.notes.get(name) as Notes[Name] | undefined;
  }

  /** Only the first value counts. An apply that cannot be undone notes nothing. */
  set<Name extends keyof Notes>(name: Name, value: Notes[Name]): void {
    if (name === "release" || (this.get("release") && !this.get(name))) this.ledger.note(name, value as Json);
  }

  /** Without a release no connection is on record, so nothing could be deleted after a crash. */
  noteWatch(completion: Completion): void {
    if (this.get("release") || completion.batches.length === 0) this.ledger.note("watch", completion as Json);
  }

  /** A provider's configuration may change in the apply, and old objects are where the old one points. */
  keepConnection(side: Side, connection: Connection): void {
    const name = `${side} ${connection.address}`;
    if (!connection.provider.release || this.#connections.has(name)) return;
    this.#connections.set(name, connection);
    if (this.get("release")) this.ledger.note(name, journalledConfig(connection.config));
  }

  /** Undefined after a crash, and for a plugin. */
  liveConnection(side: Side, { provider }: StateRecord): Connection | undefined {
    return this.#connections.get(`${side} ${provider}`);
  }

  noteDown(key: string): void {
    this.set(`touched ${key}`, true);
    this.set(`down ${key}`, new Date().toISOString());
  }

  /** The old and the new id of each object that undo has made again. */
  remade(): (readonly [string, string])[] {
    return this.get("remade") ?? [];
  }

  noteRemaking(key: string, isUnderWay: boolean): void {
    this.ledger.note(`remaking ${key}`, isUnderWay);
  }

  noteRemade(key: string, old = key, id = key): void {
    this.noteRemaking(key, false);
    this.set(`remade ${key}`, true);
    this.ledger.note("remade", [...this.remade(), [old, id]]);
  }

  connect(execution: Execution, side: Side, { provider }: StateRecord): Promise<Connection> {
    const name = `${side} ${provider}`;
    return execution.connect(
      provider,
      this.#connections.get(name)?.config ?? decodeValue(this.ledger.notes.get(name)!),
    );
  }
}
