import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { HostBadge } from "@/components/health/badges";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { sizeText } from "@/lib/review/size-text";
import type { HostRow } from "@/lib/server/overview/hosts";

function Disk({ images, containers, volumes, buildCache, measuredAt }: NonNullable<HostRow["disk"]>): ReactNode {
  const parts = Object.entries({ images, containers, volumes, "build cache": buildCache });
  return (
    <>
      {sizeText(images + containers + volumes + buildCache)}{" "}
      <span className="text-muted">
        · {parts.map(([name, bytes]) => `${name} ${sizeText(bytes)}`).join(", ")} ·{" "}
        <Time label="measured" at={measuredAt} />
      </span>
    </>
  );
}

function Tenants({ name: host, workspaces, workspaceCount }: HostRow): ReactNode {
  if (workspaces.length === 0) return <span className="text-muted">None. Choose this host for a new workspace.</span>;
  return (
    <ul aria-label={`Workspaces on ${host}`} className="flex flex-wrap items-center gap-1.5">
      {workspaces.map(({ name, problems }) => (
        <li key={name}>
          <Link
            href={`/workspaces/${name}`}
            className="flex items-center gap-1.5 rounded-md border px-2 py-0.5 hover:bg-subtle"
          >
            {name}{" "}
            {problems > 0 && (
              <span className="flex items-center gap-1 text-xs font-medium whitespace-nowrap text-red">
                <TriangleAlert className="size-3.5!" />
                {plural(problems, "problem")}
              </span>
            )}
          </Link>
        </li>
      ))}
      {workspaceCount > workspaces.length && (
        <li>
          <Link href={{ pathname: "/", query: { host } }} className="link">
            and {workspaceCount - workspaces.length} more
          </Link>
        </li>
      )}
    </ul>
  );
}

function Silence({ reachability, seenAt, failure }: HostRow): ReactNode {
  return (
    <Notice tone="amber">
      {seenAt ? (
        <Time label="What is shown of its containers is stale: it was last seen" at={seenAt} />
      ) : (
        "It has not answered yet"
      )}
      {". "}
      {reachability === "unknown"
        ? "No worker follows it now: check that one is running."
        : "Check that Docker runs there, and that this server can reach it."}
      {failure && <span className="block text-muted">{failure}</span>}
    </Notice>
  );
}

export function HostStatus(host: HostRow): ReactNode {
  const { name, reachability, engineVersion, disk, containers } = host;
  const facts = {
    Engine: engineVersion && `Docker ${engineVersion}`,
    "Disk use": disk && <Disk {...disk} />,
    Containers: containers > 0 && (
      <Link href={{ pathname: "/resources", query: { host: name } }} className="link inline-block py-0.5">
        {plural(containers, "container")}
      </Link>
    ),
    Workspaces: <Tenants {...host} />,
  };
  return (
    <Section title={name} actions={<HostBadge reachability={reachability} />}>
      <div className="grid grid-cols-1 gap-3 p-4">
        {reachability !== "reachable" && <Silence {...host} />}
        <dl className="grid grid-cols-[6rem_minmax(0,1fr)] items-baseline gap-2 text-sm wrap-anywhere">
          {Object.entries(facts)
            .filter(([, value]) => value)
            .map(([label, value]) => (
              <div key={label} className="contents">
                <dt className="text-muted">{label}</dt>
                <dd>{value}</dd>
              </div>
            ))}
        </dl>
      </div>
    </Section>
  );
}
