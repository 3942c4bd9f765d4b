import { setTimeout as sleep } from "node:timers/promises";
import { type ApplyContext, type CallContext, type Change, NameTaken, type Stored } from "@/lib/engine/provider";
import { recordKey } from "@/lib/state/state";
import type { Changing } from "./applying";
import { Attempt, type Target } from "./attempt";
import { earlierCreates, recordLeftover } from "./leftovers";

const LATE_CREATE_MS = 2000;

type Call = Target &
  Pick<ApplyContext, "releaseSlot" | "predecessor" | "isWatched" | "imageId"> &
  Readonly<{
    change: Change;
    /** Takes the place of the provider's `applyChange`, with the same intent around it. */
    instead?(context: ApplyContext): Promise<Stored | undefined>;
    /** Puts the outcome on record. `isNew` is false once `identify` has made room for the object. */
    finish(result: Stored | undefined, isNew: boolean): void;
  }>;

/** Deletes the object with this id, if it is an earlier attempt at the very instance that is being created. */
async function makeWay(applying: Changing, { connection, site }: Target, id: string): Promise<boolean> {
  const { execution, ledger } = applying;
  const leftover = await recordLeftover(applying, connection, site.key, id);
  if (!leftover) return false;
  const step = { key: recordKey(leftover.record), action: "delete" } as const;
  execution.emit({ kind: "started", step, id });
  await applyChange(applying, {
    connection,
    site: { ...site, key: step.key },
    change: leftover.change,
    releaseSlot() {},
    record: () => leftover.record,
    finish: () => ledger.remove(step.key),
  });
  execution.emit({ kind: "done", step });
  return true;
}

async function callProvider(
  applying: Changing,
  call: Call,
  attempt: Attempt,
  base: CallContext,
  mayRetry = true,
): Promise<Stored | undefined> {
  const context: ApplyContext = {
    ...base,
    key: call.site.key,
    releaseSlot: call.releaseSlot,
    predecessor: call.predecessor,
    isWatched: call.isWatched,
    imageId: call.imageId,
    intend: (note) => attempt.intend(note),
    makeWay: (id) => makeWay(applying, call, id),
    identify(id) {
      attempt.identify(id);
      return applying.ledger.commit();
    },
  };
  try {
    return await (call.instead?.(context) ?? call.connection.provider.applyChange(call.change, context));
  } catch (thrown) {
    if (!(thrown instanceof NameTaken) || attempt.isIdentified) throw thrown;
    // Without its note, the intent can never match the object that has the name.
    await attempt.intend();
    // Docker reserves a name before it shows the object, so a dead apply's create may be just ending.
    if (!mayRetry || earlierCreates(applying, call.site.key).length === 0) throw thrown;
    await sleep(LATE_CREATE_MS);
    return callProvider(applying, call, attempt, base, false);
  }
}

/** Has the provider change one object. The intent is durable before the call, and its outcome on record after. */
export async function applyChange(applying: Changing, call: Call): Promise<void> {
  const action = !call.change.prior ? "create" : call.change.planned ? "update" : "delete";
  const attempt = new Attempt(applying, call, action);
  // The execution turns a provider's error into diagnostics, and recovery goes by the error's class.
  let failure: unknown;
  await attempt.begin();
  try {
    const result = await applying.execution.call(call.site, (context) =>
      callProvider(applying, call, attempt, context).catch((thrown: unknown) => {
        failure = thrown;
        throw thrown;
      }),
    );
    call.finish(result, action === "create" && !attempt.isIdentified);
    attempt.close();
  } catch (thrown) {
    await attempt.recover(failure).catch(() => undefined);
    throw thrown;
  }
}
