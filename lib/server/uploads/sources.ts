import type { RunModules } from "@/lib/jobs/modules";
import type { DiagnosticView } from "@/lib/review/location";
import { maskSource, MAX_SHOWN_BYTES, type Source, TOO_LARGE } from "@/lib/secrets/source/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { allows, type WorkspacePermission } from "@/lib/server/access/permissions";
import { refuse } from "@/lib/server/errors";
import { withMentionsFor } from "@/lib/server/ownership/mentions";
import { openLog } from "@/lib/server/runs/logs";
import { withLinksFollowed } from "./links";
import { entriesOf, withContents } from "./manifest";
import { secretVariablesOf } from "./secret-variables";
import { findUpload } from "./uploads";

const CONTEXT_LINES = 1;
const MAX_QUOTED_LINES = 8;

type Reader = Grant<WorkspacePermission>;

export type QuotedDiagnostic = DiagnosticView &
  Readonly<{ quote?: Readonly<{ firstLine: number; lines: readonly string[] }> }>;

async function readSources(
  grant: Reader,
  uploadId: string,
  paths: ReadonlySet<string | undefined>,
  modules?: RunModules | null,
): Promise<Map<string, Source>> {
  const upload = await findUpload(grant, uploadId);
  const reader = allows(grant.role, "workspace.plan") ? "planner" : "viewer";
  const entries = [...withLinksFollowed(await entriesOf(upload.id, modules))].filter(([path]) => paths.has(path));
  const files = await withContents(entries.filter(([, { size }]) => size <= MAX_SHOWN_BYTES));
  const secrets = await secretVariablesOf(upload, modules);
  return new Map(
    entries.map(([path]) => [
      path,
      files.has(path) ? maskSource(path, files.get(path)!.content, reader, secrets) : TOO_LARGE,
    ]),
  );
}

export async function readSource(
  grant: Reader,
  uploadId: string,
  path: string,
  modules?: RunModules | null,
): Promise<Source> {
  const source = (await readSources(grant, uploadId, new Set([path]), modules)).get(path);
  if (source) return source;
  const link = (await entriesOf(uploadId, modules)).get(path)?.link;
  return link ? { withheld: `This is a link to ${link}.` } : refuse("not-found", `The upload has no file ${path}.`);
}

/** Adds to each diagnostic its lines of source, and keeps its container's log, where this reader may see them. */
export async function quoteDiagnostics(
  grant: Reader,
  uploadId: string | undefined,
  diagnostics: readonly DiagnosticView[],
  modules?: RunModules | null,
): Promise<QuotedDiagnostic[]> {
  if (diagnostics.length === 0) return [];
  const paths = new Set(diagnostics.map(({ location }) => location?.file));
  const sources = uploadId ? await readSources(grant, uploadId, paths, modules) : undefined;
  return (await withMentionsFor(grant.actor, diagnostics)).map((stored) => {
    const diagnostic = openLog(grant, stored);
    const { location } = diagnostic;
    const source = location && sources?.get(location.file);
    if (!source || !("text" in source)) return diagnostic;
    const firstLine = Math.max(1, location.line - CONTEXT_LINES);
    const lastLine = Math.min(location.endLine + CONTEXT_LINES, firstLine + MAX_QUOTED_LINES - 1);
    return { ...diagnostic, quote: { firstLine, lines: source.text.split(/\r?\n/, lastLine).slice(firstLine - 1) } };
  });
}
