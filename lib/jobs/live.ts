import type { LogLine } from "@/lib/providers/docker/health/log-tail";
import type { Healthcheck, Usage } from "@/lib/providers/docker/health/vitals";
import type { FromHost } from "./hosts";
import type { RunInputs } from "./inputs";

/** A container of a workspace's state, and the host that has it. */
export type ContainerPlace = Readonly<{ inputs: RunInputs; hostId: string; id: string }>;

/** `lines` is left out for a reader who has this `version` already. */
export type LiveLog = Readonly<{ version: string; isCut: boolean; lines?: readonly LogLine[] }>;

export type LiveQuestion = ContainerPlace & Readonly<{ withLog: boolean; logVersion?: string }>;

export type LiveContainer = Readonly<{ usage?: Usage; healthcheck?: Healthcheck; log?: FromHost<LiveLog> }>;

export type Live = FromHost<LiveContainer>;
