"use server";
import { z } from "zod";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { addAlias, aliasSchema, removeAlias } from "@/lib/server/outputs/aliases";
import { readerSchema, shareOutputs, shareSchema, stopSharing } from "@/lib/server/outputs/shares";
import { deleteWorkspace } from "@/lib/server/workspaces/deletion";
import {
  accessSchema,
  engineSettingsSchema,
  renameWorkspace,
  setAccess,
  setApprovalRule,
  setArchived,
  setEngineSettings,
  setWatchSettings,
  watchSettingsSchema,
} from "@/lib/server/workspaces/settings";
import { workspaceNameSchema } from "@/lib/server/workspaces/workspaces";
import { action, settingsAction } from "./action";

export const renameWorkspaceAction = settingsAction(
  "workspace.settings",
  z.object({ name: workspaceNameSchema }),
  (grant, { name }) => renameWorkspace(grant, name),
);

export const setArchivedAction = settingsAction(
  "workspace.settings",
  z.object({ archived: z.boolean() }),
  (grant, { archived }) => setArchived(grant, archived),
);

export const deleteWorkspaceAction = action(
  "workspace.settings",
  z.object({ name: z.string().trim() }),
  (grant, { name }) => deleteWorkspace(grant, name),
);

export const setApprovalRuleAction = settingsAction("workspace.settings", approvalRuleSchema, setApprovalRule);

export const setAccessAction = settingsAction("workspace.settings", accessSchema, setAccess);

export const setEngineSettingsAction = settingsAction("workspace.settings", engineSettingsSchema, setEngineSettings);

export const setWatchSettingsAction = settingsAction("workspace.settings", watchSettingsSchema, setWatchSettings);

export const shareOutputsAction = settingsAction("workspace.settings", shareSchema, shareOutputs);

export const stopSharingAction = settingsAction("workspace.settings", readerSchema, stopSharing);

export const addAliasAction = action("workspace.settings", aliasSchema, addAlias);

export const removeAliasAction = action(
  "workspace.settings",
  z.object({ place: z.string().max(2000) }),
  (grant, { place }) => removeAlias(grant, place),
);
