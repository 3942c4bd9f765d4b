"use server";
import { z } from "zod";
import { hostFormSchema, lines, strandingSchema } from "@/lib/server/hosts/form";
import { confirmHostKey, probeHost, removeHost, saveHost } from "@/lib/server/hosts/hosts";
import { setLogin } from "@/lib/server/hosts/logins";
import { listedRegistrySchema, registrySchema, setRegistries } from "@/lib/server/hosts/registries";
import { chooseHost } from "@/lib/server/hosts/workspace-host";
import { action, settingsAction } from "./action";

const host = z.object({ id: z.string() });
const registry = host.extend({ address: registrySchema });

export const saveHostAction = settingsAction("server.settings", hostFormSchema, saveHost);

export const removeHostAction = settingsAction("server.settings", host.extend(strandingSchema.shape), removeHost);

export const probeHostAction = action("server.settings", host, (grant, { id }) => probeHost(grant, id));

export const confirmHostKeyAction = settingsAction(
  "server.settings",
  host.extend({ fingerprint: z.string().regex(/^SHA256:[\w+/]+$/) }),
  confirmHostKey,
);

export const setLoginAction = settingsAction(
  "server.settings",
  registry.extend({ username: z.string().trim().min(1).max(500), password: z.string().min(1).max(20_000) }),
  (grant, { id, address, ...login }) => setLogin(grant, id, address, login),
);

export const removeLoginAction = settingsAction("server.settings", registry, (grant, { id, address }) =>
  setLogin(grant, id, address),
);

export const setRegistriesAction = settingsAction(
  "server.settings",
  z.object({ registries: lines(listedRegistrySchema) }),
  (grant, { registries }) => setRegistries(grant, registries),
);

export const chooseHostAction = settingsAction(
  "workspace.settings",
  strandingSchema.extend({ hostId: z.string() }),
  chooseHost,
);
