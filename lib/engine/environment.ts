import type { Configuration } from "@/lib/config/module";
import type { Files } from "@/lib/language/files";
import type { ProviderFactory } from "./provider";
import type { EngineEvent } from "./types";

/** A `local-exec` provisioner, ready to run. */
export type Command = Readonly<{
  /** The program and its arguments, the last of which is the command's text. */
  argv: readonly string[];
  workingDirectory?: string;
  environment: Readonly<Record<string, string>>;
  onLine(line: string): void;
}>;

/** All that the engine knows of the world. */
export type Environment = Readonly<{
  configuration: Configuration;
  files: Files;
  /** What functions such as `file` read through, if not `files`. */
  expressionFiles?: Files;
  providers: ProviderFactory;
  workspace: string;
  /** Secrets that providers have from elsewhere, such as their environment. */
  secrets?: readonly string[];
  /** Set on the server, where a concealed value may reach no address or message. The CLI shows what Terraform would. */
  conceals?: boolean;
  /** How many provider calls may run at once. */
  parallelism?: number;
  signal?: AbortSignal;
  onEvent?(event: EngineEvent): void;
  /** Rejects, with an Error fit to show, unless the command exits with 0. Without it, provisioners are refused. */
  runCommand?(command: Command): Promise<void>;
}>;
