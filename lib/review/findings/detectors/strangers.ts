import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { ExclusiveType } from "@/lib/providers/docker/ownership/names";
import { type Context, itemsAt, textAt } from "@/lib/review/findings/detector";
import { mountsOf, SERVICE_CONTAINER } from "@/lib/review/findings/mounts";
import type { Exposure } from "@/lib/review/findings/privileges";
import type { Value } from "@/lib/values/value";

/** `does` is followed by "of another workspace". */
type Reach = Readonly<{ at: string; type: ExclusiveType; reference?: string; does: string }>;

const JOINED_NAMESPACES = ["network_mode", "pid_mode", "ipc_mode"];

/** The other workspace that has what a name or an id stands for on the change's host. */
export const strangerAt = async (
  { hosts, ask }: Context,
  change: ResourceChange,
  type: ExclusiveType,
  reference: string,
): Promise<string | undefined> =>
  hosts?.get(change.provider)?.isShared ? ask(change, (host) => host.strangerAt(type, reference)) : undefined;

function referencesOf(type: string, resource: Value): Reach[] {
  const mounts = mountsOf(type, resource).flatMap(({ kind, source, at }): Reach[] => {
    // A container's name may be followed by ":ro" or ":rw".
    const [reference] = textAt(source)!.split(":");
    if (kind === "volume") return [{ at, type: "docker_volume", reference, does: "It mounts a volume" }];
    const does = "It mounts the volumes of a container";
    return kind === "container" ? [{ at, type: "docker_container", reference, does }] : [];
  });
  const namespaces = JOINED_NAMESPACES.map((at): Reach => ({
    at,
    type: "docker_container",
    reference: textAt(resource, at)?.match(/^container:(.+)/)?.[1],
    does: `Through ${at}, it shares a namespace with a container`,
  }));
  const files = (["config", "secret"] as const).flatMap((kind) =>
    itemsAt(resource, ...SERVICE_CONTAINER, `${kind}s`).map((block): Reach => ({
      at: "task_spec",
      type: `docker_${kind}`,
      reference: textAt(block, `${kind}_id`),
      does: `It reads a ${kind}`,
    })),
  );
  return [...mounts, ...namespaces, ...files];
}

/** The ways in which a container or a service gets at another workspace's data. Sharing a network is not one. */
export async function reachesOf(context: Context, change: ResourceChange, resource: Value): Promise<Exposure[]> {
  const found: Exposure[] = [];
  for (const { at, type, reference, does } of referencesOf(change.address.type, resource)) {
    const other = reference && (await strangerAt(context, change, type, reference));
    const fix = "Use one of this workspace's own, unless the two are meant to share it.";
    if (other) found.push({ at, identity: `${at} ${type} ${reference}`, message: `${does} of ${other}.`, fix });
  }
  return found;
}
