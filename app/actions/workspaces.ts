"use server";
import { z } from "zod";
import { lockSchema } from "@/lib/server/workspaces/lock";
import { renameWorkspace, setProject } from "@/lib/server/workspaces/settings";
import {
  createWorkspace,
  lockWorkspace,
  newWorkspaceSchema,
  projectSchema,
  unlockWorkspace,
  workspaceNameSchema,
} from "@/lib/server/workspaces/workspaces";
import { action, nothing, settingsAction } from "./action";

export const createWorkspaceAction = action(
  "server.create-workspace",
  newWorkspaceSchema,
  (grant, { name, ...place }) => createWorkspace(grant, name, place),
);

/** For the first workspace, which exists once its first upload has been tried. */
export const correctNameAction = action(
  "workspace.settings",
  z.object({ name: workspaceNameSchema }),
  (grant, { name }) => renameWorkspace(grant, name),
);

export const setProjectAction = settingsAction(
  "workspace.settings",
  z.object({ project: projectSchema }),
  (grant, { project }) => setProject(grant, project),
);

export const lockWorkspaceAction = settingsAction("workspace.lock", lockSchema, (grant, { reason, hours }) =>
  lockWorkspace(grant, reason, hours),
);

export const unlockWorkspaceAction = settingsAction("workspace.lock", nothing, unlockWorkspace);
