import { fail } from "@/lib/hcl/diagnostic";
import type { ChangeSet } from "@/lib/review/change-set";
import { recordKey } from "@/lib/state/state";

/** PostgreSQL indexes no key over about 2,700 bytes, and an apply must do nothing that it cannot then store. */
const MOST_BYTES = 2000;

export function checkAddresses({ changes, priorState }: ChangeSet): void {
  const keys = [...changes.map(recordKey), ...priorState.records.keys()];
  const long = keys.find((key) => Buffer.byteLength(key) > MOST_BYTES);
  if (!long) return;
  const detail = `The server keeps addresses of at most ${MOST_BYTES.toLocaleString("en-US")} bytes, and one of ${long.split("[")[0]} is longer. Give its for_each a map with short keys, such as { for text in … : sha1(text) => text }.`;
  fail(undefined, "Limit exceeded", detail);
}
