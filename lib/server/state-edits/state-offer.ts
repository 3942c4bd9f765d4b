import { posix } from "node:path";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import type { RunInputs } from "@/lib/jobs/inputs";
import { readUploadedState } from "@/lib/jobs/state-edit";
import type { Workspace } from "@/lib/server/database/generated/client";
import { findVersion } from "@/lib/server/history/versions";
import { readFiles } from "@/lib/server/uploads/manifest";

export type StateOffer = Readonly<{ path: string } & ({ resources: number } | { problem: string })>;

/** The state file that came with a configuration, while the workspace is empty and the file is not. */
export async function findStateOffer(
  workspace: Workspace,
  { uploadId, root }: RunInputs,
): Promise<StateOffer | undefined> {
  if ((await findVersion(workspace.id, workspace.serial))?.resourceCount) return undefined;
  // Terraform keeps the state of each of its workspaces but the default one in a folder.
  const { terraformWorkspace: name } = workspace;
  const usual = posix.join(root, name === "default" ? "" : `terraform.tfstate.d/${name}`, "terraform.tfstate");
  const files = await readFiles(
    uploadId,
    (path) => path === usual || (posix.dirname(path) === root && path.endsWith(".tfstate")),
  );
  const [path] = files.has(usual) ? [usual] : files.keys();
  const content = files.get(path)?.content;
  if (!content?.length) return undefined;
  try {
    const { lineage, serial, records } = readUploadedState(content);
    const resources = [...records.values()].filter(({ address }) => address.mode === "managed").length;
    const isOutgrown = lineage === workspace.lineage && serial <= workspace.serial;
    return resources > 0 && !isOutgrown ? { path, resources } : undefined;
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    return { path, problem: error.diagnostics[0].detail };
  }
}
