"use server";
import { z } from "zod";
import { approvalRuleSchema } from "@/lib/server/runs/approval-rule";
import {
  accessSchema,
  engineSettingsSchema,
  renameWorkspace,
  setAccess,
  setApprovalRule,
  setArchived,
  setEngineSettings,
} from "@/lib/server/workspaces/settings";
import { workspaceNameSchema } from "@/lib/server/workspaces/workspaces";
import { action } from "./action";

export const renameWorkspaceAction = action(
  "workspace.settings",
  z.object({ name: workspaceNameSchema }),
  (grant, { name }) => renameWorkspace(grant, name),
);

export const setArchivedAction = action(
  "workspace.settings",
  z.object({ archived: z.boolean() }),
  (grant, { archived }) => setArchived(grant, archived),
);

export const setApprovalRuleAction = action("workspace.settings", approvalRuleSchema, setApprovalRule);

export const setAccessAction = action("workspace.settings", accessSchema, setAccess);

export const setEngineSettingsAction = action("workspace.settings", engineSettingsSchema, setEngineSettings);
