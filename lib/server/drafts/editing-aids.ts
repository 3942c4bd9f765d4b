import { z } from "zod";
import { type Outline, outline } from "@/lib/config/editing/outline";
import { typesIn } from "@/lib/config/editing/scope";
import type { Schemas } from "@/lib/config/editing/shapes";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import { decode } from "@/lib/secrets/source/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { ask } from "@/lib/server/queue/questions";
import { resolveDraft } from "@/lib/server/runs/create";
import { readFiles } from "@/lib/server/uploads/manifest";
import { findUpload } from "@/lib/server/uploads/uploads";

/** What the editor checks and completes with. */
export type EditingAids = Readonly<{ schemas: Schemas; outlines: readonly (readonly [path: string, Outline])[] }>;

export const aidsRequestSchema = z.object({
  upload: z.string().optional(),
  /** Without one, no plugin is asked. */
  root: z.string().optional(),
  /** Types that have been typed, and that the upload may not have. */
  types: z.array(z.string().max(200)).max(200),
});

export async function readEditingAids(
  grant: Grant<"workspace.plan">,
  { upload, root, types }: z.output<typeof aidsRequestSchema>,
): Promise<EditingAids> {
  const files = upload ? await readFiles((await findUpload(grant, upload)).id, isConfiguration) : [];
  const outlines = Array.from(
    files,
    ([path, { content }]) => [path, outline(path, decode(path, content).text)] as const,
  );
  const wanted = [...new Set([...types, ...typesIn(outlines.flatMap(([, { names }]) => names))])];
  const draft =
    upload && root ? await resolveDraft(grant, { uploadId: upload, root, varFiles: [], variables: [] }) : undefined;
  return { schemas: await ask("schemas", { inputs: draft?.inputs, wanted }, grant.workspace.id), outlines };
}
