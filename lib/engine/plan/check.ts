import { awaitedTypes } from "@/lib/engine/awaited";
import type { FlaggedObject } from "@/lib/engine/records";
import { siteOf } from "@/lib/engine/walk/instance";
import type { Instance } from "@/lib/engine/walk/purpose";
import { withoutFlags } from "@/lib/values/flags";
import { type Diff, forProvider } from "./diff";
import type { Planning } from "./planning";

/** Lets the provider refuse a change that is sure to fail. `before` is the object that it updates or replaces. */
export function checkPlanned(
  { walk, progress }: Planning,
  instance: Instance,
  { action, planned, config }: Diff,
  before: FlaggedObject | undefined,
): Promise<void> | undefined {
  const { provider } = instance.connection;
  if (!provider.check || action === "no-op") return undefined;
  const old = before && forProvider(before);
  const change = {
    type: instance.address.type,
    planned: forProvider(planned),
    config: withoutFlags(config),
    ...(action === "update" ? { prior: old } : { replaces: old }),
  };
  const awaited = (): Set<string> => awaitedTypes(instance.node, (other) => progress.isPending(other));
  return walk.execution.call(siteOf(instance, config), (context) => provider.check!(change, awaited, context));
}
