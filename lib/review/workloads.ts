import type { Duty } from "@/lib/providers/docker/health/health";
import { readPrivate } from "@/lib/providers/sdk/private-data";
import { field, hashesIn } from "@/lib/secrets/redacted";
import type { StateRecord } from "@/lib/state/state";
import { stringifyJson } from "@/lib/values/json";
import type { ResourceView } from "./resources";

/** What health has to know of the record of a container or a Swarm service. */
export type WorkloadFacts = Readonly<{ dockerId: string; isService: boolean; duty: Duty; hidesPorts: boolean }>;

type Attributes = Readonly<{
  id: string;
  start?: boolean;
  must_run?: boolean;
  attach?: boolean;
  mode?: readonly { replicated?: readonly { replicas?: number }[] }[];
  task_spec?: readonly { restart_policy?: readonly { condition?: string }[] }[];
}>;

function serviceDuty({ mode, task_spec }: Attributes): Duty {
  if (mode?.[0]?.replicated?.[0]?.replicas === 0) return "none";
  return ["none", "on-failure"].includes(task_spec?.[0]?.restart_policy?.[0]?.condition ?? "any") ? "job" : "serve";
}

/** A refresh that finds a container stopped turns `must_run` off, and leaves a note that tells it from a job. */
function containerDuty(record: StateRecord, { start, must_run, attach }: Attributes): Duty {
  if (start === false) return "none";
  return !attach && (must_run !== false || readPrivate(record).notes?.role === "service") ? "serve" : "job";
}

export function workloadFacts(record: StateRecord, view: ResourceView): WorkloadFacts {
  const attributes: Attributes = JSON.parse(stringifyJson(record.attributes));
  const isService = record.address.type === "docker_service";
  const ports = field(view.attributes, isService ? "endpoint_spec" : "ports");
  return {
    dockerId: attributes.id,
    isService,
    duty: isService ? serviceDuty(attributes) : containerDuty(record, attributes),
    hidesPorts: !!ports && hashesIn(ports).length > 0,
  };
}
