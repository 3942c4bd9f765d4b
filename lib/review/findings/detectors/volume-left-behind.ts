import { groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import {
  type Context,
  creates,
  deletes,
  type Detection,
  type Detector,
  hostKey,
  textAt,
} from "@/lib/review/findings/detector";
import { mountsOf } from "@/lib/review/findings/mounts";
import { string } from "@/lib/values/value";
import { GENERATED_NAME, mayEraseData } from "./data-loss";

const keepsVolumes = (change: ResourceChange): boolean =>
  change.address.type === "docker_container" && creates(change) && deletes(change) && !mayEraseData(change);

async function onOneHost({ ask, mention }: Context, changes: readonly ResourceChange[]): Promise<Detection[]> {
  const containers = await ask(changes[0], (host) => host.objects("docker_container"));
  const volumesOf = new Map(containers?.map(({ id, volumes }) => [id, volumes]));
  return changes.flatMap((change) => {
    const mounts = [change.before, change.after].flatMap((side) => mountsOf("docker_container", side));
    // What it borrows is its lender's to keep.
    if (mounts.some(({ kind }) => kind === "container")) return [];
    const named = new Set(mounts.map(({ source }) => textAt(source)));
    return (volumesOf.get(textAt(change.before, "id") ?? "") ?? [])
      .filter(({ name }) => GENERATED_NAME.test(name) && !named.has(name))
      .map(({ name, target }) => ({
        about: [change],
        message: `The new container does not get the anonymous volume at ${mention(string(target))}. The data stays behind in the volume ${name}.`,
        fix: "To take the data along, mount that volume by its name in a volumes block.",
      }));
  });
}

export const volumeLeftBehind: Detector = {
  code: "volume-left-behind",
  severity: "warning",
  async inspect(context) {
    const byHost = groupBy(context.changes.filter(keepsVolumes), (change) => hostKey(context, change));
    return (await Promise.all(Array.from(byHost.values(), (changes) => onOneHost(context, changes)))).flat();
  },
};
