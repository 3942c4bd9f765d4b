// The one comment on a pull request. Users' text stands only in code, where no forge reads markup or mentions.
import { type Revision, revisionVerdict } from "@/lib/review/diff/revisions";
import { authorize, plandock } from "@/lib/server/access/authorize";
import type { PullRequest, Run } from "@/lib/server/database/generated/client";
import { revisionsSincePreview } from "@/lib/server/forges/previews";
import { shortId } from "@/lib/server/git/origin";
import { withoutMentions } from "@/lib/server/ownership/mentions";
import { describeOutcome } from "@/lib/server/runs/details";
import { listChanges } from "@/lib/server/runs/export";
import { codeSpan, markdownReport, paragraphs, type Report } from "@/lib/server/runs/report";
import { settings } from "@/lib/server/settings";
import { keyedHash } from "@/lib/server/storage/vault";
import { outcomeVerdict, previewVerdict, runUrl, type Standing } from "./standing";

/** GitHub takes 65,536 characters, and the others more. */
export const LONGEST_COMMENT = 65_000;
const NAMED_REVISIONS = 10;
const LONGEST_QUOTE = 500;

/** By which this server knows its comment, beside another server's. */
export const marker = (): string => `<!-- plandock ${keyedHash(`comment ${settings().url}`).slice(0, 12)} -->`;

/** `line` is always shown, and the rest as far as there is room. */
export type Section = Readonly<{ line: string; note?: string; report?: Report }>;

const quote = (text: string): string => codeSpan(text.slice(0, LONGEST_QUOTE).replace(/\s+/g, " "));

/** Its readers are not known, so it names no other workspace. */
async function reportOf(run: Run): Promise<Report | undefined> {
  if (["queued", "planning", "discarded", "stale"].includes(run.status)) return undefined;
  const unnamed = { ...run, ...withoutMentions({ findings: run.findings, diagnostics: run.diagnostics }) };
  const grant = { ...(await authorize(plandock, "run.read", { runId: run.id })), run: unnamed };
  return withoutMentions({ run: await describeOutcome(grant), changes: await listChanges(grant), link: runUrl(run) });
}

function revisionText(revision: Revision): string {
  const { key, was, now, rows } = revision;
  const paths = was === now && rows.length > 0 ? `, in ${quote(rows.map(({ path }) => path).join(", "))}` : "";
  return `- ${quote(key)}: ${revisionVerdict(revision)}${paths}`;
}

async function comparison(previewed: Run | undefined, merged: Run): Promise<string | undefined> {
  if (!previewed?.planHash) return "Its last commit had no plan here.";
  const revisions = await revisionsSincePreview(previewed, merged);
  if (!revisions) return undefined;
  const link = `[previewed here](${runUrl(previewed)})`;
  if (revisions.length === 0) return `The plan is the one that was ${link}.`;
  const more = revisions.length > NAMED_REVISIONS ? [`- … and ${revisions.length - NAMED_REVISIONS} more`] : [];
  return [
    `The plan differs from the one that was ${link}:`,
    ...revisions.slice(0, NAMED_REVISIONS).map(revisionText),
    ...more,
  ].join("\n");
}

export const isWorthTelling = ({ preview, merged, isRemoved }: Standing): boolean =>
  !!merged || isRemoved || (!!preview && preview.state !== "untouched");

async function sectionOf(pull: PullRequest, standing: Standing): Promise<Section> {
  const { workspace, showsDetails, preview, previewed, merged, isRemoved } = standing;
  if (isRemoved) return { line: `- ${codeSpan(workspace)}: Not applied, as a force push has removed the merge.` };
  const { description, url } = merged ? outcomeVerdict(merged) : previewVerdict(pull, standing)!;
  const line = `- ${codeSpan(workspace)}: [${description}](${url})`;
  if (!showsDetails) return { line };
  const note = merged ? await comparison(previewed, merged) : preview?.problem && quote(preview.problem);
  const run = merged ?? (preview?.state === "planned" ? previewed : undefined);
  return { line, note: note ? `${codeSpan(workspace)}: ${note}` : undefined, report: run && (await reportOf(run)) };
}

function shortened({ run, changes, link }: Report, most: number): string {
  const lists = [changes, run.findings, run.diagnostics];
  const more = lists.reduce((sum, { length }) => sum + Math.max(0, length - most), 0);
  const short = { ...run, findings: run.findings.slice(0, most), diagnostics: run.diagnostics.slice(0, most) };
  const text = markdownReport({ run: short, changes: changes.slice(0, most), link });
  return more > 0 ? `${text}\n[… and ${more} more changes and findings](${link})` : text;
}

/** Shortens every report's lists alike until all fit, and failing that keeps only the lines. */
export function fitComment(heading: string, sections: readonly Section[]): string {
  const lines = sections.map(({ line }) => line);
  // GitLab obeys a line that starts with a slash as a command, and older releases mistake where long fences end.
  const join = (...parts: (string | undefined)[]): string => paragraphs(heading, ...parts).replace(/^\//gm, " /");
  for (const most of [Infinity, 40, 15, 5, 1, 0]) {
    const details = sections.flatMap(({ note, report }) => [note, report && shortened(report, most)]);
    const text = join(lines.join("\n"), ...details);
    if (text.length <= LONGEST_COMMENT) return text;
  }
  let left = LONGEST_COMMENT - heading.length - 200;
  const shown = lines.filter(({ length }) => (left -= length + 1) >= 0);
  const more = shown.length < lines.length ? `… and ${lines.length - shown.length} more workspaces.` : undefined;
  return join(shown.join("\n"), more, "The plans are too long for a comment. Follow the links.");
}

export async function commentFor(pull: PullRequest, standings: readonly Standing[]): Promise<string> {
  const [commit, branch] = [codeSpan(shortId(pull.head)), codeSpan(pull.branch)];
  const told = standings.filter(isWorthTelling);
  const lead = {
    open:
      told.length > 0
        ? `What merging ${commit} into ${branch} would do:`
        : `Merging ${commit} into ${branch} would change no workspace's files.`,
    merged: `Merged into ${branch}.`,
    closed: "Closed without a merge, so none of this is applied.",
  }[pull.state];
  const sections: Section[] = [];
  for (const standing of told) sections.push(await sectionOf(pull, standing));
  return fitComment(`${marker()}\n\n**Plandock** · ${lead}`, sections);
}
