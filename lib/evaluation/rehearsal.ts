import type { Job, Parent } from "@/lib/jobs/job";
import { dockerode } from "@/lib/providers/docker/connection/library";
import { plan } from "./jobs/plan";
import { Session } from "./session";

const SAMPLE = `
variable "stage" { default = "dev" }
resource "docker_network" "app" { name = "app-\${var.stage}" }
resource "docker_container" "web" {
  count = 3
  name  = "web-\${count.index}"
  image = "nginx"
  env   = [for name, value in { STAGE = var.stage } : "\${name}=\${value}"]
  networks_advanced { name = docker_network.app.name }
}
`;

/** It has no host, so it asks nothing of anyone. */
const jobOf = (text: string): Job => ({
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
  hosts: [],
  plugins: [],
  environment: [],
  openIntents: [],
  redactionKey: new Uint8Array(32),
});

const never = (): Promise<never> => Promise.reject(new Error("A rehearsal has no journal and no plugin."));
const noOne: Parent = { event: () => {}, journal: never, install: never };

/** Makes a small plan and throws it away, so that a waiting process has loaded and compiled what nearly every job needs. */
export function rehearse(text = SAMPLE): ReturnType<typeof plan> {
  dockerode();
  return plan(
    new Session(jobOf(text), { reporter: noOne, signal: new AbortController().signal }),
    { lineage: "", serial: 0, records: [] },
    { mode: "normal", refresh: true, targets: [], excludes: [], replaces: [] },
    { partial: [], wasEdited: false },
  );
}
