"use server";
import { requestCleanUp, retentionSchema, setRetention } from "@/lib/server/retention/settings";
import { action, nothing, settingsAction } from "./action";

export const setRetentionAction = settingsAction("server.settings", retentionSchema, setRetention);

export const cleanUpAction = action("server.settings", nothing, requestCleanUp);
