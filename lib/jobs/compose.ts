import { z } from "zod";
import type { DiagnosticView } from "@/lib/review/location";

/** What is left unsaid is as Compose would have it. */
export const composeChoicesSchema = z.object({
  name: z.string().trim().max(100).optional(),
  /** To merge, in order, by their paths in the upload. */
  files: z.array(z.string().max(1024)).max(20).optional(),
});

export type ComposeChoices = z.output<typeof composeChoicesSchema>;

export type ComposeReport = Readonly<{
  name: string;
  files: readonly string[];
  /** The files that could be merged. */
  candidates: readonly string[];
  profiles: readonly string[];
  activeProfiles: readonly string[];
  /** Warnings, or the error that stopped it. */
  diagnostics: readonly DiagnosticView[];
  /** Those that `diagnostics` has no room for. */
  moreWarnings: number;
}>;

/** `changes` make the upload a configuration: a file's new text, or null for one that goes. An error leaves none. */
export type Converted = Readonly<{
  report: ComposeReport;
  changes?: readonly (readonly [path: string, text: string | null])[];
}>;
