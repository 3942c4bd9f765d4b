import type { ResourceChange } from "@/lib/engine/plan/changes";
import {
  type Context,
  deletes,
  type Detection,
  type Detector,
  listed,
  nameOfContainer,
  textAt,
} from "@/lib/review/findings/detector";

async function ofNetwork(context: Context, change: ResourceChange): Promise<Detection[]> {
  const id = textAt(change.before, "id");
  // What the plan has, it may take off the network first.
  const planned = new Set(context.changes.flatMap(({ before }) => textAt(before, "id") ?? []));
  const members = ((await context.ask(change, (host) => host.objects("docker_container"))) ?? []).filter(
    (one) => one.networkIds?.some((joined) => joined === id) && !planned.has(one.serviceId ?? one.id),
  );
  if (members.length === 0) return [];
  const names = listed(members.map((member) => nameOfContainer(context, member)));
  return [
    {
      about: [change],
      message: `Docker will not remove it while ${names} ${members.length > 1 ? "are" : "is"} on it.`,
      fix: "Have them leave it first, or keep the network. Otherwise the apply fails after it has removed the network's other containers.",
    },
  ];
}

export const networkInUse: Detector = {
  code: "network-in-use",
  severity: "error",
  async inspect(context) {
    const doomed = context.changes.filter((change) => change.address.type === "docker_network" && deletes(change));
    return (await Promise.all(doomed.map((change) => ofNetwork(context, change)))).flat();
  },
};
