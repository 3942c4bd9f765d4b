import { loadConfiguration } from "@/lib/config/load/load";
import type { Configuration } from "@/lib/config/module";
import type { Environment } from "@/lib/engine/environment";
import { ProviderError } from "@/lib/engine/provider";
import type { Decision } from "@/lib/engine/release/watch";
import type { EngineEvent } from "@/lib/engine/types";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import type { Job, JobEvent, Parent } from "@/lib/jobs/job";
import { type Files, memoryFiles } from "@/lib/language/files";
import { proxySecrets } from "@/lib/network/proxy";
import { builtinProviders } from "@/lib/providers/registry";
import { graphOfSource } from "@/lib/review/graph/declared";
import type { GraphNode } from "@/lib/review/graph/graph";
import { type DiagnosticView, viewDiagnostic } from "@/lib/review/location";
import { redactor, type Redactor } from "@/lib/secrets/redact";
import { object } from "@/lib/values/value";
import { registeredHostsOnly } from "./hosts";
import { workspacePlugins } from "./plugins";
import { SharedSources } from "./shared-outputs/sources";

export type Link = Readonly<{ reporter: Parent; signal: AbortSignal; decision?(): Decision | undefined }>;

function viewEvent(event: EngineEvent): JobEvent | undefined {
  if (event.kind === "stage") return { kind: "stage", stage: event.stage };
  if (event.kind === "condition") {
    const { key, ...condition } = event;
    return { ...condition, address: key };
  }
  if (event.kind === "progress")
    return { kind: "progress", address: event.step?.key, message: event.message, log: event.log };
  // There is one refresh for each resource in every plan, which would drown the log.
  return event.step.action === "refresh"
    ? undefined
    : { kind: "step", address: event.step.key, action: event.step.action, state: event.kind };
}

/** One job's view of the engine. Every value that leaves it unencrypted goes through `redact`. */
export class Evaluation {
  readonly files: Files;
  readonly environmentSecrets: readonly string[];
  readonly redact: Redactor;
  readonly sources: SharedSources;
  #configuration?: Configuration;

  constructor(
    readonly job: Job,
    readonly link: Link,
  ) {
    this.files = memoryFiles(job.files, { root: job.root, cwd: job.workingDirectory });
    this.environmentSecrets = [
      ...job.environment.flatMap(({ value, masked }) => (masked ? value : [])),
      ...(job.plugins.length > 0 ? proxySecrets() : []),
    ];
    this.redact = redactor(job.redactionKey);
    this.sources = new SharedSources(job.sharedOutputs);
  }

  environment(docker = registeredHostsOnly(this.job.hosts)): Environment {
    const configuration = (this.#configuration ??= loadConfiguration(this.files));
    const plugins = workspacePlugins(this.job, configuration, this.link.reporter);
    return {
      configuration,
      files: this.files,
      providers: builtinProviders({
        docker,
        localFiles: false,
        plugins,
        readOutputs: (request) => this.sources.outputsFor(request),
      }),
      workspace: this.job.terraformWorkspace,
      secrets: this.environmentSecrets,
      conceals: true,
      signal: this.link.signal,
      onEvent: (event) => {
        if (event.kind === "stage" && event.outputs)
          this.link.reporter.openWatch({ outputs: this.redact.value(object(event.outputs)), canUndo: !!event.canUndo });
        const data = viewEvent(event);
        if (data) this.link.reporter.event(data);
      },
    };
  }

  /** For work that reads only state. */
  offline(): Environment {
    return this.environment(() => ({ host: "", unavailable: "Only state is read here." }));
  }

  graph(configuration: Configuration): GraphNode[] {
    return graphOfSource(configuration, this.job.root);
  }

  view(diagnostics: readonly Diagnostic[]): DiagnosticView[] {
    return diagnostics.map((diagnostic) => viewDiagnostic(diagnostic, this.job.root));
  }

  /** What the engine or a provider has refused. Anything else is a fault of ours, and is thrown on. */
  explain(error: unknown): DiagnosticView[] {
    if (error instanceof ProviderError) return this.view(error.problems);
    if (!(error instanceof DiagnosticError)) throw error;
    return this.view(error.diagnostics);
  }
}
