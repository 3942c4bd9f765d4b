import type { LiveContainer } from "@/lib/providers/docker/container/live";
import type { DiagnosticView } from "@/lib/review/location";
import type { FromHost } from "./hosts";

export type ConsoleAnswer = Readonly<{ text: string } | { diagnostics: readonly DiagnosticView[] }>;

/** Null for a container that is gone. */
export type Live = FromHost<LiveContainer | null>;
