import { Database, Folder, Network, Play, Server } from "lucide-react";
import type { ReactNode } from "react";
import { ContainerBadge } from "@/components/health/badges";
import { shortImage } from "@/components/health/image-name";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { resourcesHref } from "@/components/workspace/links";
import type { Named, Segment, Service } from "@/lib/review/services";
import { sizeText } from "@/lib/review/size-text";
import type { Grant } from "@/lib/server/access/authorize";
import type { ContainerHealth } from "@/lib/server/health/health";
import { describeServices, type HostServices } from "@/lib/server/health/services";

/** More than this is no picture. The table has them all. */
const MOST_SERVICES = 60;

type Scene = Pick<HostServices, "volumeSizes"> &
  Readonly<{ workspace: string; containers: ReadonlyMap<string, ContainerHealth> }>;

function Name({ workspace, of: { name, key } }: Readonly<{ workspace: string; of: Named }>): ReactNode {
  if (!key) return <span className="min-w-0 wrap-anywhere">{name}</span>;
  return (
    <Link href={resourcesHref(workspace, { address: key })} className="min-w-0 py-1 wrap-anywhere hover:underline">
      {name}
    </Link>
  );
}

function Tile({ service: { key, mounts, inside }, ...scene }: Scene & Readonly<{ service: Service }>): ReactNode {
  const { workspace, containers, volumeSizes } = scene;
  const container = containers.get(key)!;
  const ports = new Set(
    container.ports.map(({ external, protocol }) => `:${external}${protocol === "tcp" ? "" : `/${protocol}`}`),
  );
  return (
    <li
      data-tone={container.problem ? "red" : "grey"}
      className="flex w-full min-w-0 flex-col rounded-md border border-tone/40 bg-surface sm:w-52"
    >
      <div className="grid flex-1 grid-cols-1 content-start px-2.5 py-1.5">
        <div className="flex flex-wrap items-center justify-between gap-x-2 text-sm font-semibold">
          <Name workspace={workspace} of={{ name: container.name ?? key, key }} />
          <ContainerBadge {...container} />
        </div>
        {container.image && <p className="font-mono text-xs wrap-anywhere text-muted">{shortImage(container.image)}</p>}
        {inside && <p className="text-xs text-muted">in the network of {inside}</p>}
        {ports.size > 0 && (
          <p className="mt-1 flex items-center gap-1.5 font-mono text-xs">
            <Play role="img" aria-label="Published on" className="size-3! fill-current" />
            {[...ports].slice(0, 4).join(" ")}
            {ports.size > 4 && " …"}
          </p>
        )}
      </div>
      {mounts.map((mount) => {
        const [Icon, bytes] = [mount.kind === "path" ? Folder : Database, volumeSizes.get(mount.key ?? "")];
        return (
          <p
            key={mount.target}
            title={`Mounted at ${mount.target}`}
            className="flex min-h-6 items-center gap-1.5 border-t px-2.5 text-xs"
          >
            <Icon
              role="img"
              aria-label={mount.kind === "path" ? "Host path" : "Volume"}
              className="size-3.5! text-muted"
            />
            <Name workspace={workspace} of={mount} />
            {bytes !== undefined && <span className="ml-auto whitespace-nowrap text-muted">{sizeText(bytes)}</span>}
          </p>
        );
      })}
    </li>
  );
}

function SegmentBox({ segment: { networks, services }, ...scene }: Scene & Readonly<{ segment: Segment }>): ReactNode {
  return (
    <li className="max-w-full min-w-0 rounded-lg border border-dashed border-edge/60 bg-canvas px-2.5 pb-2.5 max-sm:w-full">
      <p className="flex min-h-8 flex-wrap items-center gap-x-3 text-xs font-medium text-muted">
        {networks.map((network) => (
          <span key={network.key ?? network.name} className="flex min-w-0 items-center gap-1.5">
            <Network role="img" aria-label="Network" className="size-3.5!" />
            <Name workspace={scene.workspace} of={network} />
          </span>
        ))}
        {networks.length === 0 && "No network"}
      </p>
      <ul className="flex flex-wrap gap-2">
        {services.map((service) => (
          <Tile key={service.key} service={service} {...scene} />
        ))}
      </ul>
    </li>
  );
}

type Props = Readonly<{ grant: Grant<"workspace.read">; containers: readonly ContainerHealth[] }>;

export async function ServicesPicture({ grant, containers }: Props): Promise<ReactNode> {
  if (containers.length === 0) return null;
  const drawn = containers.slice(0, MOST_SERVICES);
  const hosts = await describeServices(grant, drawn);
  const scene = { workspace: grant.workspace.name, containers: new Map(drawn.map((one) => [one.address, one])) };
  const description = drawn.length < containers.length && `The first ${drawn.length} of ${containers.length}.`;
  return (
    <Section title="Services" description={description}>
      {hosts.map(({ host, segments, volumeSizes }) => (
        <div key={host} className="grid grid-cols-1 gap-2 px-4 py-3 not-last:border-b">
          <h3 className="flex items-center gap-1.5 text-sm font-medium">
            <Server className="text-muted" /> {host ?? "Host not known yet"}
          </h3>
          <ul aria-label={`Networks on ${host ?? "an unknown host"}`} className="flex flex-wrap gap-3">
            {segments.map((segment) => (
              <SegmentBox key={segment.services[0].key} {...scene} {...{ segment, volumeSizes }} />
            ))}
          </ul>
        </div>
      ))}
    </Section>
  );
}
