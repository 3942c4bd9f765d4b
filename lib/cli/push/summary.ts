import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { RunDetails } from "@/lib/server/runs/details";
import { nameState } from "@/lib/server/runs/state-names";

/** Keeps a comment on a pull request within what GitHub takes. */
const MAX_LISTED = 100;

export type Run = Pick<
  RunDetails,
  | "workspace"
  | "number"
  | "status"
  | "approvedBy"
  | "undone"
  | "partlyUndone"
  | "importedFrom"
  | "summary"
  | "findings"
  | "diagnostics"
  | "undoesEditsOf"
>;
export type Change = Readonly<{ address: string; kind: Exclude<ChangeKind, "unchanged"> }>;
export type Report = Readonly<{ run: Run; changes: readonly Change[]; link: string }>;

/** The signs that a `diff` block colours. */
const SYMBOLS: Partial<Record<ChangeKind, string>> = { create: "+", destroy: "-", replace: "!", update: "!" };

export const headline = (run: Run): string => `Run ${run.number} in ${run.workspace} ${nameState(run).phrase}`;

const counts = ({ summary }: Run): string | undefined =>
  summary ? `Plan: ${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.` : undefined;

function listed(items: readonly string[], separator: string): string {
  const more = items.length > MAX_LISTED ? [`… and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...more].join(separator);
}

const changeLines = (changes: readonly Change[]): string =>
  listed(
    changes.map(({ address, kind }) => `${SYMBOLS[kind] ?? " "} ${kind.padEnd(8)}${address}`),
    "\n",
  );

type Problem = Readonly<{
  severity: string;
  summary: string;
  detail: string;
  address?: string;
  location?: Readonly<{ file: string; line: number }>;
}>;

function problemText({ severity, summary, detail, address, location }: Problem): string {
  const where = [address, location && `${location.file}:${location.line}`].filter(Boolean).join(", ");
  return `${severity[0].toUpperCase()}${severity.slice(1)}: ${summary}${where && ` (${where})`}\n${detail.replace(/^/gm, "  ")}`;
}

export const errorsText = ({ diagnostics }: Run): string =>
  listed(diagnostics.filter(({ severity }) => severity === "error").map(problemText), "\n\n");

function problemsText({ diagnostics, findings, undoesEditsOf }: Run): string {
  const undone = undoesEditsOf && {
    severity: "warning",
    summary: `This undoes the edits made in the browser for run ${undoesEditsOf.number}`,
    detail: "To keep them, download that run's patch, apply it here and push again.",
  };
  const found = findings.map((finding) => ({ ...finding, summary: finding.message, detail: finding.fix }));
  return listed([...diagnostics, ...(undone ? [undone] : []), ...found].map(problemText), "\n\n");
}

const origin = ({ importedFrom }: Run): string | undefined =>
  importedFrom ? `Made with ${importedFrom}. Plandock neither applies this plan nor verifies its apply.` : undefined;

export const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");

export const plainSummary = ({ run, changes, link }: Report): string =>
  paragraphs(changeLines(changes), problemsText(run), counts(run), origin(run), `${headline(run)}: ${link}`);

/** What users wrote goes only in these, behind a fence longer than any in it, so that it stays text. */
function codeBlock(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most: number, { length }) => Math.max(most, length), 2);
  const fence = "`".repeat(longest + 1);
  return text && `${fence}${language}\n${text}\n${fence}`;
}

export const markdownSummary = ({ run, changes, link }: Report): string =>
  `${paragraphs(`### [${headline(run)}](${link})`, counts(run), origin(run), codeBlock("diff", changeLines(changes)), codeBlock("text", problemsText(run)))}\n`;
