import type { InstanceAddress } from "@/lib/config/address";
import type { FileSet } from "@/lib/config/file-kinds";
import type { PlanOptions } from "@/lib/engine/types";
import type { DockerEndpoint } from "@/lib/providers/docker/access";
import type { DockerObject } from "@/lib/providers/docker/inventory";
import type { TaggedImage } from "@/lib/providers/docker/tags";
import type { Finding } from "@/lib/review/finding";
import type { DiagnosticView } from "@/lib/review/location";
import type { Inspection } from "@/lib/review/variables";
import type { DriftResult } from "@/lib/server/drift/result";
import type { OldRun, Remade } from "@/lib/server/erasing/upgrade";
import type { ConsoleAnswer } from "@/lib/server/history/console";
import type { EncodedState } from "@/lib/server/history/encoded-state";
import type { Live } from "@/lib/server/history/live";
import type { FromHost, Probe, UsableHost } from "@/lib/server/hosts/connections";
import type { EnvironmentVariable } from "@/lib/server/plugins/environment";
import type { PinnedPlugin } from "@/lib/server/plugins/plugins";
import type { EarlierRuns } from "@/lib/server/runs/earlier";
import type { EventData } from "@/lib/server/runs/events";
import type { ImportResult, StoredImport } from "@/lib/server/runs/import-review";
import type { RunInputs } from "@/lib/server/runs/inputs";
import type { StateEdit } from "@/lib/server/runs/operation";
import type { ApplyResult, PlanResult } from "@/lib/server/runs/results";
import type { WorkspaceVariable } from "@/lib/server/workspaces/variables";
import type { Installed } from "@/lib/worker/plugins/cache";
import type { Takeovers } from "./takeovers";

/** All that an evaluation gets: it has no database, none of the worker's environment, and no key but the one for hashing secrets. */
export type Job = RunInputs &
  Readonly<{
    files: FileSet;
    workspaceVariables: readonly WorkspaceVariable[];
    terraformWorkspace: string;
    workingDirectory: string;
    hosts: readonly UsableHost[];
    /** Newest first. */
    plugins: readonly PinnedPlugin[];
    environment: readonly EnvironmentVariable[];
    openIntents: readonly string[];
    redactionKey: Uint8Array;
    /** For a revert: where each record that has moved since was, by its key. */
    movesBack?: ReadonlyMap<string, InstanceAddress>;
  }>;

export type ApprovedPlan = Readonly<{ runId: string; encoded: string; findings: readonly Finding[] }>;

/** What the worker calls in the child process. */
export type Evaluator = {
  inspect(job: Job): Promise<Inspection>;
  plan(job: Job, state: EncodedState, options: PlanOptions, earlier: EarlierRuns): Promise<PlanResult>;
  apply(job: Job, approved: ApprovedPlan): Promise<ApplyResult>;
  settle(job: Job, approved: ApprovedPlan, journal: readonly string[]): Promise<ApplyResult>;
  planEdit(job: Job, state: EncodedState, edit: StateEdit): Promise<PlanResult>;
  checkTakeovers(job: Job, takeovers: Takeovers): Promise<DiagnosticView[]>;
  reviewImport(now: StoredImport, last: StoredImport | undefined, redactionKey: Uint8Array): Promise<ImportResult>;
  remake(job: Job, old: OldRun): Promise<Remade | undefined>;
  checkTags(hosts: Job["hosts"], images: readonly TaggedImage[]): Promise<DiagnosticView[]>;
  checkDrift(job: Job, state: EncodedState): Promise<DriftResult>;
  evaluate(job: Job, state: EncodedState, expression: string): Promise<ConsoleAnswer>;
  watch(job: Job, containerId: string, state?: EncodedState): Promise<Live>;
  probe(endpoint: DockerEndpoint): Promise<Probe>;
  engineId(endpoint: DockerEndpoint): Promise<string | undefined>;
  listObjects(hostId: string, endpoint: DockerEndpoint): Promise<FromHost<DockerObject[]>>;
  writeAdoption(
    endpoint: DockerEndpoint,
    objects: readonly DockerObject[],
    declared: readonly string[],
  ): Promise<FromHost<string>>;
  /** Starts nothing new, and lets the calls in flight finish. */
  stop(): void;
};

export type Reporter = {
  event(data: EventData): void;
  /** Resolves once the entry is in the database. */
  journal(entry: string): Promise<void>;
};

/** What the child process calls in the worker. */
export type Parent = Reporter & { install(plugin: PinnedPlugin): Promise<FromHost<Installed>> };
