// A run in words, for a terminal and for a pull request.
import type { Cause } from "@/lib/review/causes/cause";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { RunDetails } from "./details";
import { sentencesOf } from "./sentences";
import { nameState } from "./state-names";

const MOST_LISTED = 100;
/** In characters. Three such lists stay within the 65,536 that a comment on GitHub may have. */
const LONGEST_LIST = 20_000;
const LONGEST_ITEM = 4000;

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
  | "sentences"
  | "waitsFor"
  | "findings"
  | "diagnostics"
  | "undoesEditsOf"
>;
export type Change = Readonly<{ address: string; kind: Exclude<ChangeKind, "unchanged">; causes: readonly Cause[] }>;
export type Report = Readonly<{ run: Run; changes: readonly Change[]; link: string }>;

/** The signs that a `diff` block colours. */
const SYMBOLS: Partial<Record<ChangeKind, string>> = { create: "+", destroy: "-", replace: "!", update: "!" };

export const headline = (run: Run): string =>
  `Run ${run.number} in ${run.workspace} ${nameState(run, run.waitsFor).phrase}`;

const counts = ({ summary }: Run): string | undefined =>
  summary ? `Plan: ${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.` : undefined;

function listed(items: readonly string[], separator: string): string {
  let room = LONGEST_LIST;
  const shown = items
    .slice(0, MOST_LISTED)
    .map((item) => (item.length > LONGEST_ITEM ? `${item.slice(0, LONGEST_ITEM)}…` : item))
    .filter(({ length }) => (room -= length) >= 0);
  const more = items.length > shown.length ? [`… and ${items.length - shown.length} more`] : [];
  return [...shown, ...more].join(separator);
}

const changeText = ({ address, kind, causes }: Change): string =>
  [
    `${SYMBOLS[kind] ?? " "} ${kind.padEnd(8)}${address}`,
    // The causes of something new only tell why a value is not yet known.
    ...new Set(kind === "create" ? [] : causes.map(({ sentence }) => `#           because ${sentence}`)),
  ].join("\n");

const changeLines = (changes: readonly Change[]): string => listed(changes.map(changeText), "\n");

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
  const found = findings.map((finding) => ({
    ...finding,
    summary: finding.rule ? `Rule ${finding.rule}: ${finding.message}` : finding.message,
    detail: finding.fix,
  }));
  return listed([...diagnostics, ...(undone ? [undone] : []), ...found].map(problemText), "\n\n");
}

const origin = ({ importedFrom }: Run, quote = (text: string): string => text): string | undefined =>
  importedFrom
    ? `Made with ${quote(importedFrom)}. Plandock neither applies this plan nor verifies its apply.`
    : undefined;

export const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");

export const plainReport = ({ run, changes, link }: Report): string =>
  paragraphs(
    changeLines(changes),
    problemsText(run),
    run.sentences.join("\n"),
    counts(run),
    origin(run),
    `${headline(run)}: ${link}`,
  );

/** Users' text stands only in code, behind more backticks than it has itself, where no forge reads markup or mentions. */
const fenceFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most: number, { length }) => Math.max(most, length + 1), least));

export function codeSpan(line: string): string {
  const [fence, gap] = [fenceFor(line, 1), /^$|`/.test(line) ? " " : ""];
  return fence + gap + line + gap + fence;
}

const codeBlock = (language: string, text: string): string =>
  text && `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;

export const markdownReport = ({ run, changes, link }: Report): string =>
  `${paragraphs(
    `### [${headline(run)}](${link})`,
    listed(
      // Cutting a sentence short could leave a name outside its code.
      sentencesOf(run, codeSpan).map(
        (text) => `- ${text.length < LONGEST_ITEM - 2 ? text : "… and more, on the run's page."}`,
      ),
      "\n",
    ),
    counts(run),
    origin(run, codeSpan),
    codeBlock("text", problemsText(run)),
    codeBlock("diff", changeLines(changes)),
  )}\n`;
