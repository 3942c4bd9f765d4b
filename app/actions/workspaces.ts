"use server";
import { z } from "zod";
import {
  createWorkspace,
  lockWorkspace,
  unlockWorkspace,
  workspaceNameSchema,
} from "@/lib/server/workspaces/workspaces";
import { action, nothing, settingsAction } from "./action";

export const createWorkspaceAction = action(
  "server.create-workspace",
  z.object({ name: workspaceNameSchema }),
  (grant, { name }) => createWorkspace(grant, name),
);

export const lockWorkspaceAction = settingsAction(
  "workspace.lock",
  z.object({ reason: z.string().trim().min(1, "Say why it is locked.").max(500) }),
  (grant, { reason }) => lockWorkspace(grant, reason),
);

export const unlockWorkspaceAction = settingsAction("workspace.lock", nothing, unlockWorkspace);
