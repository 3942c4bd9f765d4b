"use server";
import { z } from "zod";
import { accessSchema, addSource, changeSource, newSourceSchema, removeSource } from "@/lib/server/modules/sources";
import { action, settingsAction } from "./action";

const source = z.object({ id: z.string() });

export const addModuleSourceAction = action("server.settings", newSourceSchema, addSource);

export const changeModuleSourceAction = settingsAction(
  "server.settings",
  source.extend(accessSchema.shape),
  changeSource,
);

export const removeModuleSourceAction = settingsAction("server.settings", source, (grant, { id }) =>
  removeSource(grant, id),
);
