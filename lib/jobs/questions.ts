import type { DiagnosticView } from "@/lib/review/location";

export type ConsoleAnswer = Readonly<{ text: string } | { diagnostics: readonly DiagnosticView[] }>;
