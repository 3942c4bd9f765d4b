import { Evaluation } from "./evaluation";
import { plan } from "./jobs/plan";

const blankJob = () => ({
  workspaceId: "",
  uploadId: "",
  root: ".",
  varFiles: [],
  variables: [],
  sensitiveNames: [],
  concealedNames: [],
  workspaceVariables: [],
  terraformWorkspace: "default",
  workingDirectory: "/",
  watch: { seconds: 30, leavesFailure: false },
  hosts: [],
  plugins: [],
  environment: [],
  openIntents: [],
  redactionKey: new Uint8Array(32),
});

/** An evaluation with no host and no plugin. `files` are texts, by their paths. */
export const evaluationOf = (files, job = {}) =>
  new Evaluation(
    {
      ...blankJob(),
      files: new Map(Object.entries(files).map(([path, text]) => [path, { content: Buffer.from(text), mode: 0o644 }])),
      ...job,
    },
    { reporter: { event() {} }, signal: new AbortController().signal },
  );

/** The plan that a job with no host, no plugin and no state makes of one main.tf. */
export function planText(text) {
  return plan(
    evaluationOf({ "main.tf": text }),
    { lineage: "", serial: 0, records: [] },
    { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [] },
    { partial: [], wasEdited: false, commits: [], rejections: new Map() },
  );
}
