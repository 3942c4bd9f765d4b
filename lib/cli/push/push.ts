import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { print } from "@/lib/cli/terminal";
import type { Flags } from "@/lib/cli/terraform/flags";
import type { RunStatus } from "@/lib/server/database/generated/enums";
import type { RunEvent } from "@/lib/server/runs/events";
import {
  type Change,
  errorsText,
  headline,
  paragraphs,
  plainReport,
  type Run as Reported,
} from "@/lib/server/runs/report";
import { Client } from "./client";
import type { PushOptions } from "./command";
import { runForm } from "./form";
import { externalPlanForm } from "./external-plan-form";

/** A server of release 0.1.0 has no policies. */
type Run = Reported & Readonly<{ blockedBy?: readonly string[] }>;

const POLL_MS = 500;

/** A run ends in one of these. */
const EXIT_CODES: Partial<Record<RunStatus, number>> = {
  applied: 0,
  approved: 0,
  unchanged: 0,
  previewed: 0,
  failed: 1,
  discarded: 2,
  canceled: 2,
  stale: 3,
};

function eventLine(event: RunEvent): string | undefined {
  if (event.kind === "step") return `${event.address}: ${event.action} ${event.state}`;
  if (event.kind === "stage") return `Stage: ${event.stage}`;
  if (event.kind === "condition") {
    const left = event.verdict === "waiting" && event.secondsLeft ? `, ${Math.ceil(event.secondsLeft)} s to go` : "";
    return `${event.address}: ${event.verdict === "well" ? "well" : event.status}${left}`;
  }
  if (event.kind === "decision") return `${event.by}: ${event.decision} now`;
  if (event.kind === "review")
    return `${event.by}: ${event.action.replace("-", " ")}${event.note ? ` (${event.note})` : ""}`;
  if (event.kind === "note") return `${event.by}: ${event.note}`;
  return event.kind === "status" ? event.note : undefined;
}

async function untilPlanned(client: Client, id: string): Promise<Run> {
  for (; ; await sleep(POLL_MS)) {
    const run = await client.poll<Run>(`/runs/${id}`);
    if (run.status !== "queued" && run.status !== "planning") return run;
  }
}

async function untilEnded(client: Client, id: string): Promise<Run> {
  for (let after = 0; ; await sleep(POLL_MS)) {
    for (const event of await client.poll<RunEvent[]>(`/runs/${id}/events?after=${after}`)) {
      after = event.id;
      const line = eventLine(event);
      if (line) print(line);
      if (event.kind === "status" && event.status in EXIT_CODES) return client.poll(`/runs/${id}`);
    }
  }
}

export async function push(options: PushOptions, flags: Flags): Promise<number> {
  const client = new Client(process.env);
  const workspace = `/workspaces/${encodeURIComponent(options.workspace)}`;
  // A wrong token or name should show before modules are fetched and files are sent.
  await client.call(workspace);
  const form = await (options.plan === undefined ? runForm : externalPlanForm)(
    options,
    flags,
    await client.call("/limits"),
  );
  if (options.planOnly) form.set("plan-only", "true");
  const { id } = await client.call<{ id: string }>(`${workspace}/runs`, form);
  const link = `${client.url}/runs/${id}`;
  print(`Uploaded. ${options.plan === undefined ? "Planning" : "Reviewing"}…\n`);

  let run = await untilPlanned(client, id);
  const changes = await client.poll<Change[]>(`/runs/${id}/changes`);
  const writeMarkdown = async (): Promise<void> => {
    if (options.markdown) writeFileSync(options.markdown, await client.poll<string>(`/runs/${id}/summary`));
  };
  const isBlocked = !!run.blockedBy?.length;
  print(plainReport({ run: { ...run, waitsFor: isBlocked ? "exception" : undefined }, changes, link }));
  await writeMarkdown();

  if (options.wait && !(run.status in EXIT_CODES)) {
    print();
    run = await untilEnded(client, id);
    print(`\n${paragraphs(errorsText(run), `${headline(run)}.`)}`);
    await writeMarkdown();
  }
  return run.status === "previewed" && isBlocked ? 1 : (EXIT_CODES[run.status] ?? 0);
}
