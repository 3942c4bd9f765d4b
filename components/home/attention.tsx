import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ContainerBadge, HostBadge } from "@/components/health/badges";
import { EmergencyBadge } from "@/components/on-call/emergency";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { resourcesHref } from "@/components/workspace/links";
import type { Attention } from "@/lib/server/overview/attention";

type ItemProps = Readonly<{ href: string; badge: ReactNode; title: string; detail?: ReactNode; when?: ReactNode }>;

const itemStyle = "flex flex-wrap items-center gap-x-3 gap-y-0.5 px-4 py-2 text-sm -outline-offset-2 hover:bg-subtle";

function Item({ href, badge, title, detail, when }: ItemProps): ReactNode {
  return (
    <li>
      <Link href={href} className={itemStyle}>
        <span className="flex sm:w-44">{badge}</span>{" "}
        <span className="min-w-0 flex-1 basis-64 truncate max-sm:order-last max-sm:basis-full">
          <span className="mr-1 font-semibold">{title}</span> <span className="text-muted">{detail}</span>
        </span>{" "}
        <span className="ml-auto text-muted">{when}</span>
      </Link>
    </li>
  );
}

function More({ href, of, noun }: Readonly<{ href: string; of: Attention[Kind]; noun: string }>): ReactNode {
  const rest = of.count - of.shown.length;
  return (
    (rest > 0 || of.mayBeMore) && (
      <li>
        <Link href={href} className={`${itemStyle} text-accent sm:pl-51`}>
          {!of.mayBeMore
            ? plural(rest, `more ${noun}`)
            : rest > 0
              ? `At least ${plural(rest, `more ${noun}`)}`
              : `More ${noun}s may wait for you`}
        </Link>
      </li>
    )
  );
}

type Kind = "hosts" | "problems" | "runs";

export function NeedsAttention({ hosts, problems, runs, waits }: Attention): ReactNode {
  if (hosts.count + problems.count + runs.count === 0 && !runs.mayBeMore)
    return (
      <p className="flex items-center gap-2 text-sm text-muted">
        <CircleCheck className="text-green" /> Nothing is broken, and nothing waits for you.
      </p>
    );
  return (
    <Section title="Needs attention">
      <ul aria-label="Needs attention" className="divide-y">
        {hosts.shown.map(({ id, name, reachability, seenAt }) => (
          <Item
            key={id}
            href="/hosts"
            badge={<HostBadge reachability={reachability} />}
            title={name}
            detail={
              reachability === "unknown"
                ? "No worker follows it. Check that one is running."
                : "What is shown of its containers is stale."
            }
            when={seenAt ? <Time label="last seen" at={seenAt} /> : "never seen"}
          />
        ))}
        <More href="/hosts" of={hosts} noun="host" />
        {problems.shown.map((container) => (
          <Item
            key={`${container.workspace} ${container.address}`}
            href={resourcesHref(container.workspace, { address: container.address })}
            badge={<ContainerBadge {...container} />}
            title={`${container.workspace} › ${container.name ?? container.address}`}
            detail={container.restarts > 0 && plural(container.restarts, "restart")}
            when={container.since && <Time at={container.since} />}
          />
        ))}
        <More href="/resources?health=problem" of={problems} noun="problem" />
        {runs.shown.map((run) => (
          <Item
            key={run.id}
            href={`/runs/${run.id}`}
            badge={
              run.emergency ? <EmergencyBadge run={run} /> : <StatusBadge run={run} waitsFor={waits.get(run.id)} />
            }
            title={`${run.workspace} › Run ${run.number}`}
            detail={run.emergency ? `${run.emergency.by}: ${run.emergency.reason}` : runTitle(run)}
            when={<Time at={run.createdAt} />}
          />
        ))}
        <More href="/approvals" of={runs} noun="run" />
      </ul>
    </Section>
  );
}
