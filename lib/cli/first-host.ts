import { existsSync } from "node:fs";
import { ProviderError } from "@/lib/engine/provider";
import {
  contextAddress,
  currentContext,
  defaultAddress,
  type EngineAddress,
  LOCAL_ENGINE,
} from "@/lib/providers/docker/connection/context";
import { refuse } from "@/lib/server/errors";
import { seedFirstHost } from "@/lib/server/hosts/seed";

/** An engine that was chosen counts even while it is stopped, and no other takes its place. */
function findEngine(): EngineAddress | undefined {
  try {
    const context = currentContext();
    if (context !== "default") return contextAddress(context);
    return process.env.DOCKER_HOST || existsSync(LOCAL_ENGINE.replace("unix://", "")) ? defaultAddress() : undefined;
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    refuse("invalid", `${error.message} Or name the first Docker host in DOCKER_HOST.`);
  }
}

/** Makes the engine of the current Docker context the first host, unless there has been one. */
export async function registerLocalEngine(): Promise<void> {
  const address = await seedFirstHost(findEngine);
  if (!address) return;
  const next = address.startsWith("ssh://") ? " Give it a private key and test it under Settings." : "";
  console.log(`The first Docker host is ${address}.${next}`);
}
