import { print } from "@/lib/cli/terminal";
import { type Progress, trackProgress } from "@/lib/cli/terraform/progress";
import { terraformVersion } from "@/lib/cli/terraform/release";
import { applySummary, isNotable, planSummary, tally } from "@/lib/cli/terraform/resources";
import type { View } from "@/lib/cli/terraform/view";
import { formatAddress, formatModule, type InstanceAddress, parseAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan, Step } from "@/lib/engine/types";
import { containsSensitive } from "@/lib/values/flags";
import { type JsonObject, stringifyJson } from "@/lib/values/json";
import { diagnosticJson } from "./diagnostics";
import { byName, outputJson } from "./values";

function emit(type: string, message: string, fields: JsonObject, level = "info"): void {
  const envelope = {
    "@level": level,
    "@message": message,
    "@module": "terraform.ui",
    "@timestamp": new Date().toISOString(),
  };
  print(stringifyJson({ ...envelope, ...fields, type }));
}

const resourceJson = (address: InstanceAddress): JsonObject => ({
  addr: formatAddress(address),
  module: formatModule(address.module),
  resource: formatAddress({ ...address, module: [] }),
  implied_provider: address.type.split("_")[0],
  resource_type: address.type,
  resource_name: address.name,
  resource_key: address.key ?? null,
});

const stages = { started: "start", waiting: "progress", done: "complete", failed: "errored" };

function emitEphemeral({ kind, line, seconds }: Progress, { key, action }: Step): void {
  if (kind === "progress") return emit("log", line, {});
  // No record has such an address, so it is read as a data source's.
  const address = parseAddress(
    key.replace(/^((?:module\.[^.[]+(?:\[(?:\d+|"(?:\\.|[^"\\])*")\])?\.)*)ephemeral/, "$1data"),
  );
  const name = formatAddress({ ...address, module: [] }).replace("data", "ephemeral");
  const resource = { ...resourceJson(address), addr: key, resource: name };
  const elapsed_seconds = kind === "started" ? undefined : seconds;
  emit(`ephemeral_op_${stages[kind]}`, line, { hook: { resource, action, elapsed_seconds } });
}

function emitProgress(progress: Progress): void {
  const { kind, step, line, id, seconds } = progress;
  if (step && ["open", "renew", "close"].includes(step.action)) return emitEphemeral(progress, step);
  // Terraform's messages have no words for the steps that only Plandock makes.
  if (!step || ["set-aside", "remove", "restore"].includes(step.action)) return emit("log", line, {});
  const resource = resourceJson(parseAddress(step.key.replace(/ \(deposed object \w+\)$/, "")));
  if (kind === "progress") {
    const [, output] = line.split(/ \(local-exec\): (.*)/s);
    const hook = { resource, provisioner: "local-exec", output };
    if (output !== undefined) return emit("provision_progress", `${step.key}: (local-exec): ${output}`, { hook });
    return line.endsWith("Provisioning with 'local-exec'...")
      ? emit("provision_start", line, { hook })
      : emit("log", line, {});
  }
  const identity = id ? { id_key: "id", id_value: id } : {};
  if (step.action === "refresh") {
    if (kind !== "failed") emit(`refresh_${stages[kind]}`, line, { hook: { resource, ...identity } });
    return;
  }
  const elapsed_seconds = kind === "started" ? undefined : seconds;
  emit(`apply_${stages[kind]}`, line, { hook: { resource, action: step.action, ...identity, elapsed_seconds } });
}

function changeJson({
  action,
  address,
  previousAddress,
  reason,
  importId,
}: ResourceChange): JsonObject & { action: string } {
  const unchanged = previousAddress ? "move" : "import";
  const names: Record<string, string> = {
    "no-op": unchanged,
    "delete-create": "replace",
    "create-delete": "replace",
    forget: "remove",
  };
  return {
    resource: resourceJson(address),
    previous_resource: previousAddress && resourceJson(previousAddress),
    action: names[action] ?? action,
    reason:
      reason === "replace_by_request"
        ? "requested"
        : reason?.replace("replace_by_triggers", "replace_triggered_by").replace(/^replace_because_/, ""),
    importing: importId === undefined ? undefined : { id: importId },
  };
}

function emitChanges({ changes }: Plan): void {
  for (const change of changes.filter(isNotable)) {
    const json = changeJson(change);
    emit("planned_change", `${formatAddress(change.address)}: Plan to ${json.action}`, { change: json });
  }
}

const emitOutputs = (outputs: JsonObject): void =>
  emit("outputs", `Outputs: ${Object.keys(outputs).length}`, { outputs });

/** Terraform's machine-readable UI: one message on each line. */
export function jsonView(): View {
  emit("version", `Plandock, as Terraform ${terraformVersion}`, { terraform: terraformVersion, ui: "1.3" });
  return {
    event: trackProgress(emitProgress),
    diagnostics(diagnostics) {
      for (const diagnostic of diagnostics) {
        const [label, level] = diagnostic.severity === "error" ? ["Error", "error"] : ["Warning", "warn"];
        emit("diagnostic", `${label}: ${diagnostic.summary}`, { diagnostic: diagnosticJson(diagnostic) }, level);
      }
    },
    async plan(plan) {
      for (const change of plan.drift) {
        emit("resource_drift", `${formatAddress(change.address)}: Drift detected (${change.action})`, {
          change: changeJson(change),
        });
      }
      emitChanges(plan);
      const counts = tally(plan.changes);
      emit("change_summary", planSummary(counts), { changes: { ...counts, action_invocation: 0, operation: "plan" } });
      if (plan.outputs.length === 0) return;
      const outputs = plan.outputs.map((output) => [output.name, output] as const);
      emitOutputs(
        byName(outputs, ({ action, before, after }) => ({
          sensitive: [before, after].some(containsSensitive),
          action: action.replace("-", ""),
        })),
      );
    },
    applying: emitChanges,
    applied(counts, state, isDestroy) {
      const changes = { ...counts, action_invocation: 0, operation: isDestroy ? "destroy" : "apply" };
      emit("change_summary", applySummary(counts, isDestroy), { changes });
      if (isDestroy) return;
      emitOutputs(
        byName(state.outputs, (value) => ({
          ...outputJson(value),
          ...(containsSensitive(value) && { value: undefined }),
        })),
      );
    },
  };
}
