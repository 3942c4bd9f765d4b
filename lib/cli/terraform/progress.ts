import type { ApplyStage, EngineEvent, Step } from "@/lib/engine/types";

const wording = {
  create: ["Creating", "Creation complete"],
  update: ["Modifying", "Modifications complete"],
  delete: ["Destroying", "Destruction complete"],
  read: ["Reading", "Read complete"],
  refresh: ["Refreshing state", "Refresh complete"],
  import: ["Importing", "Import complete"],
  "set-aside": ["Setting the old one aside", "Setting aside complete"],
  remove: ["Removing", "Removal complete"],
  restore: ["Restoring", "Restoration complete"],
  open: ["Opening", "Opening complete"],
  renew: ["Renewing", "Renewing complete"],
  close: ["Closing", "Closing complete"],
} as const;

const stageLines: Partial<Record<ApplyStage, string>> = {
  watch: "Watching what was started...",
  undo: "Undoing the apply...",
};

function describeCondition({ status, verdict, secondsLeft = 0 }: Extract<EngineEvent, { kind: "condition" }>): string {
  if (verdict !== "waiting") return verdict === "well" ? "Well" : "Failed";
  if (status === "running") return `Running; well in ${Math.ceil(secondsLeft)}s unless it restarts`;
  return status === "restarting" ? "Restarting..." : "Starting...";
}

const reminderSeconds = 10;

/** An engine's event in words. `waiting` is the reminder that a step is still running. */
export type Progress = Readonly<{
  kind: Exclude<EngineEvent["kind"], "stage" | "condition"> | "waiting";
  step?: Step;
  line: string;
  id?: string;
  seconds: number;
}>;

const twoDigits = (amount: number): string => String(Math.floor(amount)).padStart(2, "0");
const duration = (seconds: number): string => `${seconds >= 60 ? `${Math.floor(seconds / 60)}m` : ""}${seconds % 60}s`;

/** Times each step, and reports the events with Terraform's lines. */
export function trackProgress(report: (progress: Progress) => void): (event: EngineEvent) => void {
  const running = new Map<string, { step: Step; id?: string; since: number; reminders: number }>();
  const elapsed = (since = Date.now()): number => Math.round((Date.now() - since) / 1000);

  setInterval(() => {
    for (const watched of running.values()) {
      const { step, id, since } = watched;
      if (elapsed(since) < (watched.reminders + 1) * reminderSeconds || step.action === "refresh") continue;
      const seconds = ++watched.reminders * reminderSeconds;
      const note = `${id ? `id=${id}, ` : ""}${twoDigits(seconds / 60)}m${twoDigits(seconds % 60)}s elapsed`;
      report({
        kind: "waiting",
        step,
        id,
        seconds,
        line: `${step.key}: Still ${wording[step.action][0].toLowerCase()}... [${note}]`,
      });
    }
  }, 1000).unref();

  return (event) => {
    const { kind } = event;
    if (kind === "stage" || kind === "condition") {
      const line = kind === "stage" ? stageLines[event.stage] : `${event.key}: ${describeCondition(event)}`;
      return line ? report({ kind: "progress", seconds: 0, line }) : undefined;
    }
    if (kind === "progress") {
      const { step, message, log } = event;
      const subject = step ? step.key + (message.startsWith("(") ? " " : ": ") : "";
      return report({ kind, step, seconds: 0, line: subject + (log ? `${message}: ${log}` : message) });
    }
    const { step } = event;
    const name = `${step.action} ${step.key}`;
    const id =
      kind === "failed" ? undefined : (event.id ?? (step.action === "refresh" ? running.get(name)?.id : undefined));
    const [doing, done] = wording[step.action];
    const idNote = id && !(kind === "done" && ["delete", "remove"].includes(step.action)) ? ` [id=${id}]` : "";
    if (kind === "started") {
      running.set(name, { step, id, since: Date.now(), reminders: 0 });
      return report({ kind, step, id, seconds: 0, line: `${step.key}: ${doing}...${idNote}` });
    }
    const seconds = elapsed(running.get(name)?.since);
    running.delete(name);
    const after = step.action === "refresh" || step.action === "import" ? "" : ` after ${duration(seconds)}`;
    const outcome = kind === "done" ? done : done.replace("complete", "errored");
    report({ kind, step, id, seconds, line: `${step.key}: ${outcome}${after}${idNote}` });
  };
}
