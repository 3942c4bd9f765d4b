// The one name, symbol and colour of each state of health.
import {
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleStop,
  CircleX,
  ClockAlert,
  HeartCrack,
  LoaderCircle,
  type LucideIcon,
  MemoryStick,
  RefreshCw,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { plural } from "@/components/ui/plural";
import type { Problem } from "@/lib/providers/docker/health/health";
import type { ContainerHealth, HealthSummary } from "@/lib/server/health/health";
import type { Reachability } from "@/lib/server/health/hosts";
import type { Trouble } from "./troubles";

type Look = Readonly<{ label: string; tone: Tone; Icon: LucideIcon }>;

export const PROBLEM_LOOKS: Record<Problem, Look> = {
  unhealthy: { label: "Unhealthy", tone: "red", Icon: HeartCrack },
  "crash-loop": { label: "Crash loop", tone: "red", Icon: RefreshCw },
  stopped: { label: "Stopped", tone: "red", Icon: CircleStop },
  "out-of-memory": { label: "Out of memory", tone: "red", Icon: MemoryStick },
  missing: { label: "Missing", tone: "red", Icon: CircleX },
};

/** Of a container that has no problem. */
const STATE_LOOKS: Record<ContainerHealth["state"], Look> = {
  running: { label: "Running", tone: "green", Icon: CircleCheck },
  restarting: { label: "Restarting", tone: "blue", Icon: RefreshCw },
  paused: { label: "Paused", tone: "grey", Icon: CirclePause },
  exited: { label: "Finished", tone: "grey", Icon: CircleStop },
  missing: { label: "Finished", tone: "grey", Icon: CircleStop },
  created: { label: "Not started", tone: "grey", Icon: CircleDashed },
  changing: { label: "Being changed", tone: "blue", Icon: LoaderCircle },
  unknown: { label: "Not seen yet", tone: "grey", Icon: CircleHelp },
};

const HEALTHY: Look = { label: "Healthy", tone: "green", Icon: CircleCheck };
const STARTING: Look = { label: "Starting", tone: "blue", Icon: LoaderCircle };
const STALE: Look = { label: "Stale", tone: "amber", Icon: ClockAlert };

const HOST_LOOKS: Record<Reachability, Look> = {
  reachable: { label: "Reachable", tone: "green", Icon: CircleCheck },
  unreachable: { label: "Host unreachable", tone: "red", Icon: Unplug },
  unknown: { label: "Not followed", tone: "amber", Icon: CircleHelp },
};

const badge = ({ label, tone, Icon }: Look): ReactNode => (
  <Badge tone={tone}>
    <Icon />
    {label}
  </Badge>
);

/** What is stale says so, with its last condition. */
const dated = (look: Look, stale: boolean): ReactNode =>
  badge(stale ? { ...STALE, label: `Stale: ${look.label.toLowerCase()}` } : look);

export function ContainerBadge({ problem, state, healthcheck, stale }: ContainerHealth): ReactNode {
  const checked = healthcheck === "healthy" ? HEALTHY : healthcheck === "starting" ? STARTING : undefined;
  return dated(problem ? PROBLEM_LOOKS[problem] : (checked ?? STATE_LOOKS[state]), stale);
}

export function TroubleBadge({ problem, stale }: Omit<Trouble, "address">): ReactNode {
  return <span className="flex">{problem ? dated(PROBLEM_LOOKS[problem], stale) : badge(STALE)}</span>;
}

export const HostBadge = ({ reachability }: Readonly<{ reachability: Reachability }>): ReactNode =>
  badge(HOST_LOOKS[reachability]);

export function WorkspaceBadge({ status, problems }: Omit<HealthSummary, "containers">): ReactNode {
  if (status === "empty") return <span className="text-sm text-muted">No containers</span>;
  if (status === "degraded") return badge({ label: plural(problems, "problem"), tone: "red", Icon: TriangleAlert });
  return badge(status === "healthy" ? HEALTHY : { ...STALE, label: "Health is stale" });
}
