import { dependenciesIn, waitTimeout } from "@/lib/providers/docker/compose";
import { Code } from "@/lib/providers/sdk/write-block";
import type { Member } from "./members";

/** Whether the container's service waits for the other's, and for what. */
function waitsFor({ object, info }: Member, { object: { type, compose } }: Member): string[] {
  if (type !== "docker_container" || !compose || compose.project !== object.compose?.project) return [];
  return dependenciesIn(info?.Config.Labels).flatMap(({ service, condition = "service_started" }) =>
    service === compose.key ? condition : [],
  );
}

/** The arguments that start a container of a Compose project in its turn, and hold back those that wait for it. */
export function startOrder(member: Member, all: readonly Member[]): object {
  const before = all.filter((other) => waitsFor(member, other).length > 0).map(({ address }) => new Code(address));
  const awaited = all.flatMap((other) => waitsFor(other, member));
  const order = { depends_on: before };
  if (awaited.includes("service_completed_successfully")) return { ...order, attach: true, must_run: false };
  if (!awaited.includes("service_healthy")) return order;
  const { StartPeriod, Interval, Timeout, Retries } = member.info?.Config.Healthcheck ?? {};
  const nanoseconds = { start_period: StartPeriod, interval: Interval, timeout: Timeout };
  return { ...order, wait: true, wait_timeout: waitTimeout((period) => (nanoseconds[period] ?? 0) / 1e9, Retries) };
}
