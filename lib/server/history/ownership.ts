import type { Summary } from "@/lib/review/changes";
import type { DiagnosticView } from "@/lib/review/location";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";

/** An error for each import of an object that another workspace holds. It does not say which, as that may be hidden. */
export async function refusedImports({ id, hostId }: Workspace, { imports }: Summary): Promise<DiagnosticView[]> {
  const refused: DiagnosticView[] = [];
  for (const { address, objectId } of imports) {
    // A volume's id is its name, which means nothing on another host.
    const workspace = { id: { not: id }, ...(objectId.startsWith("docker_volume ") && { hostId }) };
    if (!(await db().resourceRevision.findFirst({ where: { objectId, untilSerial: null, workspace } }))) continue;
    const detail = `Another workspace manages what ${address} would import. Have that one forget it first, with a removed block.`;
    refused.push({ severity: "error", summary: "Object belongs to another workspace", detail, address });
  }
  return refused;
}

/** The `objectId` of everything that some workspace manages and that may be on this host. */
export async function managedObjects(hostId: string): Promise<Set<string | null>> {
  const usesHost = { OR: [{ hostId }, { otherHosts: { some: { id: hostId } } }] };
  const held = await db().resourceRevision.findMany({
    where: {
      untilSerial: null,
      objectId: { not: null },
      OR: [{ workspace: usesHost }, { NOT: { objectId: { startsWith: "docker_volume " } } }],
    },
    select: { objectId: true },
  });
  return new Set(held.map(({ objectId }) => objectId));
}

export async function containersOfOthers(workspaceId: string): Promise<string[]> {
  const prefix = "docker_container ";
  const held = await db().resourceRevision.findMany({
    where: { objectId: { startsWith: prefix }, untilSerial: null, workspaceId: { not: workspaceId } },
    select: { objectId: true },
  });
  return held.flatMap(({ objectId }) => objectId?.slice(prefix.length) ?? []);
}
