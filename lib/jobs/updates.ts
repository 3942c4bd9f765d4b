import type { RunVariable, WorkspaceVariable } from "./inputs";

/** An image in use, and the tag that it is to have. */
export type TagChange = Readonly<{ name: string; tag: string }>;

/** What sets a tag, each with its new content. */
export type TagEdits = Readonly<{
  /** `content` is in Base64. */
  files: readonly Readonly<{ path: string; lines: readonly number[]; content: string }>[];
  runVariables: readonly RunVariable[];
  workspaceVariables: readonly WorkspaceVariable[];
  /** Why there is no edit, if that is known. */
  whyNone?: "is-set" | "too-many-places";
}>;
