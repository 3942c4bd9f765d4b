import type { Provisioner } from "@/lib/config/module";
import type { Execution } from "@/lib/engine/execution";
import type { BlockSchema } from "@/lib/engine/schema/schema";
import type { Step } from "@/lib/engine/types";
import { decodeBody } from "@/lib/engine/walk/decode";
import { fail } from "@/lib/hcl/diagnostic";
import type { Scope } from "@/lib/language/scope";
import { deepFlags } from "@/lib/values/flags";
import { toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";

const schema: BlockSchema = {
  attributes: {
    command: { type: t.string, required: true },
    interpreter: { type: t.list(t.string), optional: true },
    working_dir: { type: t.string, optional: true },
    environment: { type: t.map(t.string), optional: true },
    quiet: { type: t.bool, optional: true },
  },
};

type Arguments = Readonly<{
  command: string | null;
  interpreter: readonly (string | null)[] | null;
  working_dir: string | null;
  environment: Readonly<Record<string, string | null>> | null;
  quiet: boolean | null;
}>;

export const decodeProvisioner = ({ body }: Provisioner, scope: Scope): Value => decodeBody(body, schema, scope);

const JOB_INSTEAD = `It would run a command on the server. In its place, write a container that runs the command once, \
and fails the apply if the command fails:

  resource "docker_container" "job" {
    name     = "job"
    image    = "alpine:3.22"             # one that has the command's tools
    command  = ["sh", "-c", "echo done"] # the provisioner's command
    must_run = false
    attach   = true
    logs     = true

    lifecycle {
      postcondition {
        condition     = self.exit_code == 0
        error_message = "The job failed."
      }
    }
  }

Put the provisioner's resource in the job's depends_on, and in its replace_triggered_by to run it again when that \
changes. Or use this configuration with the CLI.`;

const NO_JOB_INSTEAD =
  "It would run a command on the server, and no container can stand in for one that runs at a destroy. " +
  "Remove the provisioner and run its command yourself, or use this configuration with the CLI.";

export function failProvisioner({ span, when }: Provisioner): never {
  fail(span, "Provisioners are not available on the server", when === "create" ? JOB_INSTEAD : NO_JOB_INSTEAD);
}

async function runProvisioner(execution: Execution, provisioner: Provisioner, scope: Scope, step: Step): Promise<void> {
  const { runCommand = () => failProvisioner(provisioner) } = execution.environment;
  const config = decodeProvisioner(provisioner, scope);
  const { command, interpreter, working_dir, environment, quiet } = toJson(config) as Arguments;
  if (!command) fail(provisioner.span, "Invalid local-exec provisioner command", "The command cannot be empty.");
  const shell = process.platform === "win32" ? ["cmd", "/C"] : ["/bin/sh", "-c"];
  const argv = [...(interpreter?.length ? interpreter.filter((part) => part !== null) : shell), command];
  const { sensitive, ephemeral } = deepFlags(config);
  const isSecret = sensitive || ephemeral;
  const say = (line: string): void => {
    const message = `(local-exec): ${isSecret ? "(output suppressed due to sensitive value in config)" : line}`;
    execution.emit({ kind: "progress", step, message });
  };

  execution.emit({ kind: "progress", step, message: "Provisioning with 'local-exec'..." });
  say(
    quiet
      ? "local-exec: Executing: Suppressed by quiet=true"
      : `Executing: [${argv.map((part) => JSON.stringify(part)).join(" ")}]`,
  );
  const variables = Object.entries(environment ?? {}).flatMap(([name, value]) =>
    value === null ? [] : [[name, value]],
  );
  try {
    await runCommand({
      argv,
      workingDirectory: working_dir ?? undefined,
      environment: Object.fromEntries(variables),
      onLine: say,
    });
  } catch (thrown) {
    if (provisioner.continueOnFailure) return;
    const detail = isSecret
      ? "The command failed. It holds a secret, so neither it nor its output is shown."
      : (thrown as Error).message;
    fail(provisioner.span, "local-exec provisioner error", detail);
  }
}

/** `scope` has `self`. */
export async function runProvisioners(
  execution: Execution,
  provisioners: readonly Provisioner[],
  scope: Scope,
  step: Step,
): Promise<void> {
  for (const provisioner of provisioners) await runProvisioner(execution, provisioner, scope, step);
}
