import type { WorkspaceWithMembers } from "@/lib/server/access/authorize";
import { type Setting, versionOf } from "@/lib/server/editing";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { lockOf } from "./lock";

type Part = Readonly<{ what: string; content(workspace: WorkspaceWithMembers): unknown }>;

/** What each form of a workspace's own row edits. Saving one does not outdate the others. */
const parts = {
  name: { what: "The workspace's name", content: ({ name }) => name },
  project: { what: "The workspace's project", content: ({ projectId }) => projectId },
  archived: { what: "Whether the workspace is archived", content: ({ archived }) => archived },
  rule: {
    what: "The approval rule",
    content({ approvalRule }) {
      const rule = approvalRuleSchema.parse(approvalRule);
      return { ...rule, approverIds: rule.approverIds.toSorted() };
    },
  },
  access: {
    what: "Access to the workspace",
    content: ({ restricted, members }) => [restricted, members.map(({ userId, role }) => [userId, role]).sort()],
  },
  engine: {
    what: "One of these values",
    content: ({ terraformWorkspace, workingDirectory }) => [terraformWorkspace, workingDirectory],
  },
  watch: { what: "The watch", content: ({ watchSeconds, leavesFailure }) => [watchSeconds, leavesFailure] },
  onCall: {
    what: "What approvers may do alone",
    content: ({ allowsEmergencyRollback, allowsReveal }) => [allowsEmergencyRollback, allowsReveal],
  },
  host: { what: "The workspace's host", content: ({ hostId }) => hostId },
  lock: { what: "The workspace's lock", content: lockOf },
} satisfies Record<string, Part>;

/** The version covers the id, as a form finds its workspace by a name that another may have taken since. */
export const partVersion = (workspace: WorkspaceWithMembers, part: keyof typeof parts): string =>
  versionOf([workspace.id, parts[part].content(workspace)]);

export const workspacePart = (
  { id }: WorkspaceWithMembers,
  part: keyof typeof parts,
): Setting<WorkspaceWithMembers> => ({
  what: parts[part].what,
  load: (tx) => tx.workspace.findUniqueOrThrow({ where: { id }, include: { members: true } }),
  version: (workspace) => partVersion(workspace, part),
});
