import type { InstanceAddress } from "@/lib/config/addresses/address";
import type { Schemas } from "@/lib/config/editing/shapes";
import type { FileSet } from "@/lib/config/load/file-kinds";
import type { Decision } from "@/lib/engine/release/watch";
import type { ApplyStage, EngineEvent, PlanOptions, Step } from "@/lib/engine/types";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import type { Restartable } from "@/lib/providers/docker/health/restart";
import type { TaggedImage, TagHolder } from "@/lib/providers/docker/image/tags";
import type { Adoption, DockerObject, Vacancy } from "@/lib/providers/docker/inventory";
import type { Finding } from "@/lib/review/findings/finding";
import type { RecordedImages } from "@/lib/review/images/pin";
import type { DiagnosticView } from "@/lib/review/location";
import type { WatchSettings } from "@/lib/review/outlook";
import type { PolicySet } from "@/lib/review/policies/policy-set";
import type { Inspection } from "@/lib/review/variables";
import type { Redacted } from "@/lib/secrets/redacted";
import type { ApplyResult, ApprovedPlan } from "./apply";
import type { ComposeChoices, Converted } from "./compose";
import type { DriftResult } from "./drift";
import type { FromHost, Probe, UsableHost } from "./hosts";
import type { RunInputs, RunOptions, WorkspaceVariable } from "./inputs";
import type { MissingModule } from "./modules";
import type { StateEdit } from "./operation";
import type { EarlierRuns, PlanResult, StoredExternalPlan, Takeovers } from "./plan";
import type { EnvironmentVariable, Installed, PinnedPlugin } from "./plugins";
import type { EarlierPlan, RulesToAsk, StateAnswer } from "./policies";
import type { ConsoleAnswer } from "./questions";
import type { OldRun, Remade } from "./remake";
import type { SharedOutputs } from "./shared-outputs";
import type { Restore, SnapshotRecorder } from "./snapshots";
import type { EncodedState } from "./state";
import type { TagChange, TagEdits } from "./updates";

/** All that an evaluation gets: it has no database, none of the worker's environment, and no key but the one for hashing secrets. */
export type Job = RunInputs &
  Readonly<{
    files: FileSet;
    /** Those of its variable sets too, lowest precedence first. */
    workspaceVariables: readonly WorkspaceVariable[];
    terraformWorkspace: string;
    workingDirectory: string;
    watch: WatchSettings;
    hosts: readonly UsableHost[];
    /** Newest first. */
    plugins: readonly PinnedPlugin[];
    environment: readonly EnvironmentVariable[];
    openIntents: readonly string[];
    redactionKey: Uint8Array;
    policies?: PolicySet;
    sharedOutputs?: SharedOutputs;
    isUneditedRevert?: boolean;
    /** For a revert: where each record that has moved since was, by its key. */
    movesBack?: ReadonlyMap<string, InstanceAddress>;
    /** For a revert. */
    recordedImages?: RecordedImages;
    /** For a promotion: what runs in the workspace before. */
    promotedImages?: RecordedImages;
  }>;

/** What the worker calls in the child process. */
export type Evaluator = {
  inspect(job: Job): Promise<Inspection>;
  convert(files: FileSet, workspace: string, choices: ComposeChoices): Promise<Converted>;
  findMissingModules(files: FileSet, root: string): Promise<MissingModule[]>;
  readSchemas(job: Job | undefined, wanted: readonly string[]): Promise<Schemas>;
  plan(job: Job, state: EncodedState, options: PlanOptions & RunOptions, earlier: EarlierRuns): Promise<PlanResult>;
  apply(job: Job, approved: ApprovedPlan): Promise<ApplyResult>;
  settle(job: Job, approved: ApprovedPlan, journal: readonly string[]): Promise<ApplyResult>;
  reviewEdit(job: Job, state: EncodedState, edit: StateEdit): Promise<PlanResult>;
  applyEdit(job: Job, state: EncodedState, edit: StateEdit): Promise<ApplyResult>;
  checkTakeovers(job: Job, takeovers: Takeovers): Promise<DiagnosticView[]>;
  checkRestores(job: Job, encodedPlan: Buffer, restores: readonly Restore[]): Promise<DiagnosticView[]>;
  reviewExternalPlan(
    now: StoredExternalPlan,
    last: StoredExternalPlan | undefined,
    key: Uint8Array,
    policies?: PolicySet,
  ): Promise<PlanResult>;
  askOfPlan(rules: RulesToAsk, plan: EarlierPlan): Promise<Finding[]>;
  askOfState(job: Job, rules: RulesToAsk, state: EncodedState): Promise<StateAnswer>;
  remake(job: Job, old: OldRun): Promise<Remade | undefined>;
  checkDrift(job: Job, state: EncodedState): Promise<DriftResult>;
  evaluate(job: Job, state: EncodedState, expression: string): Promise<ConsoleAnswer>;
  traceTag(job: Job, state: EncodedState, change: TagChange): Promise<TagEdits>;
  secretsOfLog(job: Job, containerId: string, state: EncodedState): Promise<FromHost<string[]>>;
  /** Gives the ids of the containers that it restarted, or null if the container is gone. */
  restart(job: Job, container: Restartable, all: readonly Restartable[]): Promise<FromHost<readonly string[] | null>>;
  measureVolume(endpoint: DockerEndpoint, name: string): Promise<FromHost<number | null>>;
  /** Gives the snapshot's size. */
  snapshot(endpoint: DockerEndpoint, volume: string, id: string): Promise<FromHost<number>>;
  discardSnapshot(endpoint: DockerEndpoint, id: string): Promise<FromHost<void>>;
  probe(endpoint: DockerEndpoint): Promise<Probe>;
  engineId(endpoint: DockerEndpoint): Promise<string | undefined>;
  findImages(hosts: readonly UsableHost[], holders: readonly TagHolder[]): Promise<(TaggedImage | undefined)[]>;
  listObjects(hostId: string, endpoint: DockerEndpoint): Promise<FromHost<DockerObject[]>>;
  findVacancies(job: Job, state: EncodedState): Promise<Vacancy[]>;
  writeAdoption(
    endpoint: DockerEndpoint,
    objects: readonly DockerObject[],
    declared: readonly string[],
    vacancies: readonly Vacancy[],
  ): Promise<FromHost<Adoption>>;
  /** Starts nothing new, and lets the calls in flight finish. */
  stop(): void;
  /** Ends the watch early. */
  decide(decision: Decision): void;
};

/** A line of a run's log that its evaluation writes. */
export type JobEvent =
  | Readonly<{ kind: "step"; address: string; action: Step["action"]; state: "started" | "done" | "failed" }>
  | Readonly<{ kind: "progress"; address?: string; message: string; log?: string }>
  | Readonly<{ kind: "stage"; stage: ApplyStage }>
  | (Omit<Extract<EngineEvent, { kind: "condition" }>, "key"> & Readonly<{ address: string }>);

/** `outputs` is an object of those that the release will have, if it is kept. */
export type OpenWatch = Readonly<{ outputs: Redacted; canUndo: boolean }>;

export type Reporter = {
  event(data: JobEvent): void;
  /** Resolves once the entry is in the database. */
  journal(entry: string): Promise<void>;
  /** From here on, a person may keep or undo the release. */
  openWatch(watch: OpenWatch): void;
  /** Accepts no more decisions, and gives the one that was made. */
  closeWatch(): Promise<Decision | undefined>;
};

/** What the child process calls in the worker. */
export type Parent = Reporter & SnapshotRecorder & { install(plugin: PinnedPlugin): Promise<FromHost<Installed>> };
