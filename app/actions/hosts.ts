"use server";
import { z } from "zod";
import { hostFormSchema, lines } from "@/lib/server/hosts/form";
import { chooseHost, confirmHostKey, probeHost, removeHost, saveHost, setLogin } from "@/lib/server/hosts/hosts";
import { registrySchema, setRegistries } from "@/lib/server/hosts/registries";
import { action } from "./action";

const host = z.object({ id: z.string() });
const registry = host.extend({ address: registrySchema });

export const saveHostAction = action("server.settings", hostFormSchema, saveHost);

export const removeHostAction = action("server.settings", host, (grant, { id }) => removeHost(grant, id));

export const probeHostAction = action("server.settings", host, (grant, { id }) => probeHost(grant, id));

export const confirmHostKeyAction = action(
  "server.settings",
  host.extend({ fingerprint: z.string().regex(/^SHA256:[\w+/]+$/) }),
  confirmHostKey,
);

export const setLoginAction = action(
  "server.settings",
  registry.extend({ username: z.string().trim().min(1).max(500), password: z.string().min(1).max(20_000) }),
  (grant, { id, address, ...login }) => setLogin(grant, id, address, login),
);

export const removeLoginAction = action("server.settings", registry, (grant, { id, address }) =>
  setLogin(grant, id, address),
);

export const setRegistriesAction = action(
  "server.settings",
  z.object({ registries: lines(registrySchema) }),
  (grant, { registries }) => setRegistries(grant, registries),
);

export const chooseHostAction = action("workspace.settings", z.object({ hostId: z.string() }), (grant, { hostId }) =>
  chooseHost(grant, hostId),
);
