import type { UndoReport } from "@/lib/engine/release/undo-report";
import type { Problem } from "@/lib/providers/docker/health/health";
import type { Phrase } from "@/lib/review/summary/phrase";
import type { RunStatus } from "@/lib/server/database/generated/enums";
import type { Emergency } from "@/lib/server/runs/listing";
import type { MessageKind } from "./kinds";

export type RunMessageKind = Extract<MessageKind, `run.${string}`>;

export const EVENTS: Partial<Record<RunStatus, RunMessageKind>> = {
  planned: "run.needs-approval",
  applied: "run.applied",
  approved: "run.approved",
  failed: "run.failed",
};

export type RunFacts = Readonly<{
  id: string;
  url: string;
  workspace: string;
  number: number;
  message: string;
  commit: string | null;
  importedFrom: string | null;
  createdBy: string;
  approvedBy: readonly string[];
  summary: Readonly<{ add: number; change: number; destroy: number }> | null;
  /** The plan's summary. A webhook gets each sentence as one string. */
  sentences?: readonly Phrase[];
  /** The rules that block a waiting run. */
  blockedBy?: readonly string[];
  /** The summary of the first error. */
  error: string | null;
  /** After an undo. `reasons` are the run's errors, without what any container printed. */
  undo?: (UndoReport & Readonly<{ reasons: readonly string[] }>) | null;
  emergency?: Emergency | null;
}>;

/** `addresses` have drifted in a way that no earlier message told of. */
type DriftFacts = Readonly<{ workspace: string; url: string; addresses: readonly string[] }>;

/** `removed` is for one whose incident ended because it left the workspace's state. */
export type ContainerFacts = Readonly<{
  address: string;
  name: string | null;
  image: string | null;
  problem: Problem | null;
  removed: boolean;
  lastRun: Readonly<{ id: string; url: string; number: number; message: string }> | null;
}>;

/** `containers` are the first of `count`. */
type HealthFacts = Readonly<{ workspace: string; url: string; count: number; containers: readonly ContainerFacts[] }>;

type HostFacts = Readonly<{ host: string; url: string; seenAt: string }>;

/** The body of a JSON webhook. */
export type Notification = Readonly<
  { timestamp: string } & (
    | { type: RunMessageKind; data: RunFacts }
    | { type: "workspace.drifted"; data: DriftFacts }
    | { type: "container.degraded" | "container.recovered"; data: HealthFacts }
    | { type: "host.unreachable" | "host.reachable"; data: HostFacts }
    | { type: "test" }
  )
>;

/** An email is plain text, so nothing in it is markup. */
export type Letter = Readonly<{ subject: string; text: string }>;

export type DeliveryResult = Readonly<{ at: string; delivered: boolean; detail: string }>;
