import type { ReactNode } from "react";
import { ContainerBadge } from "@/components/health/badges";
import { shortImage } from "@/components/health/image-name";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import type { PublishedPort } from "@/lib/providers/docker/health/health";
import type { ContainerHealth } from "@/lib/server/health/health";
import { LivePanel } from "./live-panel";

/** As `docker ps` writes it. */
const portText = ({ ip, external, internal, protocol }: PublishedPort): string =>
  `${ip ? (ip.includes(":") ? `[${ip}]:` : `${ip}:`) : ""}${external} → ${internal}/${protocol}`;

function Facts({
  kind,
  state,
  problem,
  since,
  startedAt,
  exitCode,
  restarts,
  tasks,
  host,
  runId,
}: ContainerHealth): ReactNode {
  const facts = [
    tasks && (
      <b key="tasks" className="font-semibold text-ink">
        {tasks.running} of {plural(tasks.wanted, "task")} running
      </b>
    ),
    problem && since && <Time key="since" label="Problem began" at={since} />,
    state === "running" && startedAt && <Time key="start" label="Started" at={startedAt} />,
    exitCode !== null && `Exit code ${exitCode}`,
    restarts > 0 && plural(restarts, kind === "service" ? "failed task" : "restart"),
    host && `Host ${host}`,
    runId && (
      <Link key="run" href={`/runs/${runId}`} className="link">
        Last change
      </Link>
    ),
  ];
  return (
    <ul aria-label="Condition" className="flex flex-wrap gap-x-4 gap-y-0.5 text-sm text-muted">
      {facts.filter(Boolean).map((fact, index) => (
        <li key={index}>{fact}</li>
      ))}
    </ul>
  );
}

type Props = Readonly<{ container: ContainerHealth; badge: ReactNode; actions: ReactNode }>;

/** What leads the page of a container or a Swarm service. Its health is the stored one, which knows a crash loop. */
export function ContainerCard({ container, badge, actions }: Props): ReactNode {
  const { workspace, address, kind, name, image, ports, stale, seenAt } = container;
  return (
    <section aria-label="Now" className="card min-w-0 divide-y overflow-clip">
      <header className="grid grid-cols-1 gap-1.5 px-4 py-3">
        <div className="flex flex-wrap items-start gap-2">
          <h2 className="min-w-0 flex-1 basis-48 wrap-anywhere">
            <span className="flex flex-wrap items-center gap-x-2">
              <span className="text-lg font-semibold">{name ?? address}</span> <ContainerBadge {...container} /> {badge}
            </span>{" "}
            {name && <span className="block font-mono text-xs text-muted">{address}</span>}
          </h2>
          {actions}
        </div>
        <p className="flex flex-wrap gap-x-4 font-mono text-xs leading-5 wrap-anywhere">
          {image && <span className="font-semibold">{shortImage(image)}</span>}
          {ports.map(portText).map((port) => (
            <span key={port}>{port}</span>
          ))}
        </p>
        <Facts {...container} />
        {stale && (
          <Notice tone="amber">
            Its host does not answer, or no worker follows it.{" "}
            {seenAt ? (
              <>
                This is how it was <Time at={seenAt} />.
              </>
            ) : (
              "Nothing is known of it yet."
            )}
          </Notice>
        )}
      </header>
      {kind === "container" && (
        <LivePanel {...{ workspace, address, stale }} isRunning={container.state === "running"} />
      )}
    </section>
  );
}
