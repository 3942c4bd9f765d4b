"use server";
import { z } from "zod";
import { restartContainer } from "@/lib/server/containers/restart";
import { markEmergencyRead, rollBackAlone } from "@/lib/server/gate/emergency";
import { revealSecret, secretSchema } from "@/lib/server/history/reveal";
import { onCallSettingsSchema, setOnCallSettings } from "@/lib/server/workspaces/settings";
import { action, nothing, settingsAction } from "./action";

export const restartContainerAction = action(
  "workspace.restart",
  z.object({ address: z.string() }),
  (grant, { address }) => restartContainer(grant, address),
);

export const revealSecretAction = action("workspace.reveal", secretSchema, revealSecret);

export const rollBackAloneAction = action(
  "run.approve",
  z.object({
    digest: z.string(),
    acceptsErrors: z.boolean().default(false),
    reason: z.string().trim().min(1, "Say why this cannot wait.").max(2000),
  }),
  rollBackAlone,
);

export const markEmergencyReadAction = action("run.approve", nothing, markEmergencyRead);

export const setOnCallSettingsAction = settingsAction("workspace.settings", onCallSettingsSchema, setOnCallSettings);
