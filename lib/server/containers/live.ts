import type { Live } from "@/lib/jobs/questions";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { lastApplied } from "@/lib/server/history/versions";
import { hostLane } from "@/lib/server/queue/jobs";
import { ask } from "@/lib/server/queue/questions";
import { inputsOf } from "@/lib/server/runs/inputs";

const PREFIX = "docker_container ";

export const containerIdOf = (objectId: string | null | undefined): string | undefined =>
  objectId?.startsWith(PREFIX) ? objectId.slice(PREFIX.length) : undefined;

/** The container at an address, as it is now. Its log comes only for those who may read it. */
export async function watchContainer({ workspace, role }: Grant<"workspace.read">, key: string): Promise<Live> {
  const revision = await db().resourceRevision.findFirst({
    where: { workspaceId: workspace.id, key, untilSerial: null },
  });
  const id =
    containerIdOf(revision?.objectId) ?? refuse("not-found", "The workspace has no container at this address.");
  const [inputs, withLog] = [inputsOf(await lastApplied(workspace)), allows(role, "workspace.read-logs")];
  return ask("container", { inputs, id, withLog }, await hostLane(db(), workspace.id));
}
