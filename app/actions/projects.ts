"use server";
import { z } from "zod";
import { changeProject, createProject, deleteProject, projectFormSchema } from "@/lib/server/projects/projects";
import { promote } from "@/lib/server/projects/promotion";
import { action, newRunAction, settingsAction } from "./action";

const project = z.object({ id: z.string() });

export const createProjectAction = action("server.settings", projectFormSchema, createProject);

export const changeProjectAction = settingsAction(
  "server.settings",
  project.extend(projectFormSchema.shape),
  (grant, { id, ...form }) => changeProject(grant, id, form),
);

export const deleteProjectAction = settingsAction("server.settings", project, (grant, { id }) =>
  deleteProject(grant, id),
);

export const promoteAction = newRunAction("workspace.plan", z.object({ serial: z.int32() }), (grant, { serial }) =>
  promote(grant, serial),
);
