import { Evaluation } from "./evaluation";
import { plan } from "./jobs/plan";

const jobOf = (text) => ({
  workspaceId: "",
  uploadId: "",
  root: ".",
  files: new Map([["main.tf", { content: Buffer.from(text), mode: 0o644 }]]),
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

/** The plan that a job with no host, no plugin and no state makes of one main.tf. */
export function planText(text) {
  return plan(
    new Evaluation(jobOf(text), { reporter: { event() {} }, signal: new AbortController().signal }),
    { lineage: "", serial: 0, records: [] },
    { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [] },
    { partial: [], wasEdited: false },
  );
}
