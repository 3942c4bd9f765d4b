import { type CallContext, type Change, ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { Host } from "@/lib/providers/docker/host";
import { kindOf } from "@/lib/providers/docker/ownership/names";
import { describeObstacle, findObstacles, type Holder, type Obstacle } from "./in-use";
import { textOf } from "./names";

function nameOf({ type, found, change }: Holder<Change>): string {
  if (found?.stranger) return `a ${kindOf(type)} of ${found.stranger}`;
  const name = found?.name ?? textOf(change?.planned?.value, "name");
  return name ? `the ${kindOf(type)} ${name}` : `a new ${kindOf(type)}`;
}

function detailOf(obstacle: Obstacle<Change>): string {
  const names = [...new Set(obstacle.holders.map(nameOf))];
  const holders = new Intl.ListFormat("en-GB").format(names);
  const name = textOf(obstacle.removal.prior?.value, "name") ?? "";
  const { message, fix } = describeObstacle(obstacle, name, holders, names.length);
  return `${message} ${fix}`;
}

/** Fails an apply that has not begun, if Docker would refuse one of its deletes halfway through. */
export async function failIfInUse(
  docker: DockerClient,
  changes: readonly Change[],
  context: CallContext,
  all: readonly Change[],
): Promise<void> {
  const obstacles = await findObstacles(changes, new Host(docker), all);
  const problems = obstacles
    .filter(({ kind }) => kind !== "stranded")
    .map(
      (one) =>
        ({ severity: "error", summary: `The ${kindOf(one.removal.type)} is in use`, detail: detailOf(one) }) as const,
    );
  if (problems.length > 0) throw new ProviderError(problems);
  for (const one of obstacles) context.warn({ summary: "A container loses a shared namespace", detail: detailOf(one) });
}
