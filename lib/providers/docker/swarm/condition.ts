import type { Condition } from "@/lib/engine/release/condition";

export type Task = Readonly<{ ID: string; DesiredState: string; Status: { State: string; Err?: string } }>;

type Info = Readonly<{
  Spec: { Mode: { Replicated?: { Replicas: number } } };
  UpdateStatus?: { State: string; Message: string };
}>;

/** A service runs when Swarm has finished updating it and has all of its tasks. Another task is a restart. */
export function serviceCondition(info: Info | undefined, tasks: readonly Task[], patienceSeconds: number): Condition {
  if (!info) return { status: "missing", phrase: "is gone", patienceSeconds };
  const { State: update = "completed", Message } = info.UpdateStatus ?? {};
  const reason = tasks.find(({ Status }) => Status.Err)?.Status.Err ?? Message;
  const because = reason ? ` (${reason})` : "";
  if (/paused|rollback_completed/.test(update))
    return { status: "unhealthy", phrase: `was not updated${because}`, patienceSeconds };

  const wanted = tasks.filter(({ DesiredState }) => DesiredState === "running");
  const running = wanted.filter(({ Status }) => Status.State === "running");
  const count = info.Spec.Mode.Replicated?.Replicas ?? Math.max(wanted.length, 1);
  const startedAt = running
    .map(({ ID }) => ID)
    .sort()
    .join();
  return update === "completed" && running.length === count
    ? { status: "running", phrase: "runs", startedAt, patienceSeconds }
    : { status: "starting", phrase: `has ${running.length} of ${count} tasks running${because}`, patienceSeconds };
}
