"use server";
import { z } from "zod";
import { addAlias, aliasSchema, removeAlias } from "@/lib/server/outputs/aliases";
import { readerSchema, shareOutputs, shareSchema, stopSharing } from "@/lib/server/outputs/shares";
import { action, settingsAction } from "./action";

export const shareOutputsAction = settingsAction("workspace.settings", shareSchema, shareOutputs);

export const stopSharingAction = settingsAction("workspace.settings", readerSchema, stopSharing);

export const addAliasAction = action("workspace.settings", aliasSchema, addAlias);

export const removeAliasAction = action(
  "workspace.settings",
  z.object({ place: z.string().max(2000) }),
  (grant, { place }) => removeAlias(grant, place),
);
