"use server";
import { z } from "zod";
import {
  addWebhook,
  chooseKinds,
  kindsSchema,
  removeWebhook,
  testWebhook,
  webhookSchema,
} from "@/lib/server/notifications/webhooks";
import { action, settingsAction } from "./action";

const byId = z.object({ id: z.string() });

export const addWebhookAction = action("server.settings", webhookSchema, addWebhook);

export const chooseKindsAction = settingsAction(
  "server.settings",
  byId.extend({ kinds: kindsSchema }),
  (grant, { id, kinds }) => chooseKinds(grant, id, kinds),
);

export const testWebhookAction = action("server.settings", byId, (grant, { id }) => testWebhook(grant, id));

export const removeWebhookAction = settingsAction("server.settings", byId, (grant, { id }) => removeWebhook(grant, id));
