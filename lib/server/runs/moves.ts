import { posix } from "node:path";
import { movedBlocks } from "@/lib/review/findings/finding";
import type { Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readManifest } from "@/lib/server/uploads/manifest";
import { editUpload, findUpload } from "@/lib/server/uploads/uploads";
import { planAgain } from "./create";

/** Plans again with the `moved` blocks of the `rename` finding at `address`, or of them all, in a new file. */
export async function planWithMoves(grant: Grant<"run.plan-again">, address?: string): Promise<Run> {
  const { run } = grant;
  const moves = run.findings
    .filter((finding) => finding.code === "rename" && finding.address === (address ?? finding.address))
    .flatMap((finding) => finding.moves ?? []);
  if (moves.length === 0) refuse("conflict", "This plan has no such rename to turn into a move.");

  const taken = new Set((await readManifest(await findUpload(grant, run.uploadId))).map(({ path }) => path));
  let path = posix.join(run.root, "moved.tf");
  for (let number = 2; taken.has(path); number++) path = posix.join(run.root, `moved-${number}.tf`);
  const file = { content: Buffer.from(movedBlocks(moves)), mode: 0o644 };
  const upload = await editUpload(grant, run.uploadId, new Map([[path, file]]), []);
  return planAgain({ ...grant, run: { ...run, uploadId: upload.id } });
}
