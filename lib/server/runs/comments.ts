import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit";
import { transaction } from "@/lib/server/database/client";
import { recordEvents } from "./events";

export function addComment(grant: Grant<"run.comment">, text: string): Promise<void> {
  return transaction(async (tx) => {
    await recordEvents(tx, grant.run.id, [{ kind: "comment", by: grant.actor.email, note: text }]);
    await audit(tx, grant, "run.comment");
  });
}
