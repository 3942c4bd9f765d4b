import type { RunInputs } from "@/lib/jobs/inputs";
import type { Job } from "@/lib/jobs/job";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { usableHosts } from "@/lib/server/hosts/connections";
import { outputsSharedWith } from "@/lib/server/outputs/sources";
import { readEnvironment } from "@/lib/server/plugins/environment";
import { usablePlugins } from "@/lib/server/plugins/plugins";
import { readPolicySet } from "@/lib/server/policies/in-force";
import { settings } from "@/lib/server/settings";
import { keyFor, unsealJson } from "@/lib/server/storage/vault";
import { type Contents, readUpload } from "@/lib/server/uploads/manifest";
import { concealedInSets, readVariables } from "@/lib/server/workspaces/variables";

/** The workspace is read first, so a change to anything else while this runs shows as a newer revision. */
export async function loadJob(inputs: RunInputs, contents?: Contents): Promise<{ job: Job; workspace: Workspace }> {
  const workspace = await db().workspace.findUniqueOrThrow({ where: { id: inputs.workspaceId } });
  const concealed = (await concealedInSets(workspace.id)).map(({ name }) => name);
  const job: Job = {
    ...inputs,
    concealedNames: [...new Set([...inputs.concealedNames, ...concealed])],
    files: await readUpload(inputs.uploadId, inputs.modules, contents),
    workspaceVariables: await readVariables(workspace.id),
    terraformWorkspace: workspace.terraformWorkspace,
    workingDirectory: workspace.workingDirectory,
    watch: { seconds: workspace.watchSeconds ?? settings().watchSeconds, leavesFailure: workspace.leavesFailure },
    hosts: await usableHosts(workspace),
    plugins: await usablePlugins(workspace),
    environment: await readEnvironment(workspace.id),
    openIntents: workspace.sealedIntents ? unsealJson(workspace.sealedIntents) : [],
    policies: await readPolicySet(db(), workspace),
    redactionKey: keyFor("redaction"),
    sharedOutputs: await outputsSharedWith(workspace),
  };
  return { job, workspace };
}
