// A notification in words, for Slack and for email.
import type { Problem } from "@/lib/providers/docker/health/health";
import { phraseText } from "@/lib/review/summary/phrase";
import { nameState } from "@/lib/server/runs/state-names";
import type { ContainerFacts, Notification, RunFacts } from "./messages";

const MOST_LINES = 10;
const LONGEST_QUOTE = 500;

const STATUSES = {
  "run.needs-approval": "planned",
  "run.applied": "applied",
  "run.approved": "approved",
  "run.failed": "failed",
} as const;

const PROBLEMS: Record<Problem, string> = {
  unhealthy: "is unhealthy",
  "crash-loop": "is in a crash loop",
  stopped: "has stopped",
  "out-of-memory": "ran out of memory",
  missing: "is missing",
};

/** How a medium keeps users' text from being read as its own markup. `quote` also sets the text apart. */
export type Style = Readonly<{
  escape(text: string): string;
  quote(line: string): string;
  /** For a name inside one of our sentences. */
  name(text: string): string;
  link(url: string, label: string): string;
}>;

type Quote = (text: string) => string;

/** What is wrong comes first, then what runs. The rest is only counted. */
function undoLines({ reasons, objects }: NonNullable<RunFacts["undo"]>, quote: Quote): string[] {
  const isWrong = ({ outcome, isWell }: (typeof objects)[number]): boolean =>
    isWell === false || ["failed", "kept", "gone"].includes(outcome);
  const told = [...objects.filter(isWrong), ...objects.filter((one) => !isWrong(one) && one.runs)].slice(0, MOST_LINES);
  const rest = objects.length - told.length;
  return [
    ...reasons.map(quote),
    ...told.map(({ text }) => quote(text)),
    rest > 0 ? `The run's page has ${rest} more.` : "",
  ];
}

function containerLine({ address, name, problem, removed, lastRun }: ContainerFacts, quote: Quote): string {
  const news = problem ? PROBLEMS[problem] : removed ? "is no longer managed" : "is well again";
  const message = lastRun?.message ? `: ${quote(lastRun.message)}` : ".";
  return `${quote(name ?? address)} ${news}.${lastRun ? ` Run ${lastRun.number} last changed it${message}` : ""}`;
}

/** The first line is the headline. */
export function linesOf(notification: Notification, { escape, link, ...style }: Style): string[] {
  const quote: Quote = (text) => style.quote(text.slice(0, LONGEST_QUOTE).replace(/\s+/g, " "));
  switch (notification.type) {
    case "test":
      return ["This is a test from Plandock."];
    case "workspace.drifted": {
      const { url, workspace, addresses } = notification.data;
      return [`${link(url, workspace)} has drifted.`, quote(addresses.join(", "))];
    }
    case "container.degraded":
    case "container.recovered": {
      const { url, workspace, count, containers } = notification.data;
      const [some, have] = count === 1 ? ["A container", "has"] : [`${count} containers`, "have"];
      const news = notification.type === "container.degraded" ? "a problem" : "recovered";
      return [
        `${some} of ${link(url, workspace)} ${have} ${news}.`,
        ...containers.slice(0, MOST_LINES).map((container) => containerLine(container, quote)),
        ...(count > MOST_LINES ? [`There are ${count - MOST_LINES} more.`] : []),
      ];
    }
    case "host.unreachable": {
      const { url, host, seenAt } = notification.data;
      return [`The host ${link(url, host)} is unreachable.`, `It last answered at ${seenAt}.`];
    }
    case "host.reachable":
      return [`The host ${link(notification.data.url, notification.data.host)} answers again.`];
    default: {
      const { url, workspace, number, message, createdBy, summary, error, undo, emergency } = notification.data;
      const sentences = notification.data.sentences?.map((phrase) => phraseText(phrase, style.name)) ?? [];
      const rules = notification.data.blockedBy?.slice(0, MOST_LINES).map(style.name).join(", ");
      const counts = summary && `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.`;
      const state = { approvedBy: notification.data.approvedBy, undone: !!undo, partlyUndone: undo?.isWhole === false };
      const headline =
        notification.type === "run.emergency-rollback"
          ? "is an emergency rollback"
          : nameState({ ...state, status: STATUSES[notification.type] }).phrase;
      return [
        `${link(url, `${workspace}, run ${number}`)} by ${escape(createdBy)} ${headline}.`,
        message && quote(message),
        rules && `It is blocked by policy (${rules}), until it is changed or an admin makes an exception.`,
        emergency && `${escape(emergency.by)} applied it alone: ${quote(emergency.reason)}`,
        ...(undo ? undoLines(undo, quote) : error ? [`Error: ${quote(error)}`] : [...sentences, counts]),
      ].flatMap((line) => line || []);
    }
  }
}
