import clsx from "clsx";
import { Network, Play } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { CutName } from "@/components/graph/cut-name";
import { commonName, imageLabel } from "@/components/graph/labels";
import { ContainerBadge } from "@/components/health/badges";
import { plural } from "@/components/ui/plural";
import { idOf, type Part, type Service, type Shift } from "@/lib/review/services/service";
import { Mark, MountLine, ProgressOf, ShiftMark, Target } from "./parts";
import { SceneContext } from "./scene";
import { isChanging, type Tile } from "./tiles";

/** Of the ports that stay as they are. */
const MOST_PORTS = 4;

function swarmText({ before, after }: NonNullable<Service["replicas"]>): string {
  const [first, last] = [before || after, after || before];
  const noun = last === "global" ? "" : last === "1" && first === last ? " replica" : " replicas";
  return last ? `Swarm, ${first === last ? last : `${first} → ${last}`}${noun}` : "Swarm service";
}

type LineProps = Readonly<{ icon: ReactNode; part: Part; words: Record<Shift, string> }>;

const Line = ({ icon, part: { name, shift }, words }: LineProps): ReactNode => (
  <span className="flex flex-wrap items-center gap-x-1.5 text-xs">
    {icon}
    <span className={clsx("max-w-[calc(100%-1.25rem)] wrap-anywhere", shift === "removed" && "line-through")}>
      {name}
    </span>
    <ShiftMark {...{ shift, words }} />
  </span>
);

const PORT = {
  icon: <Play role="img" aria-label="Port" className="size-3! fill-current text-muted" />,
  words: { added: "published", removed: "dropped" },
};
const NETWORK = {
  icon: <Network role="img" aria-label="Network" className="size-3! text-muted" />,
  words: { added: "joins", removed: "leaves" },
};

function Facts({ service, count }: Readonly<{ service: Service; count: number }>): ReactNode {
  const { oldName, replicas, inside, ports, networks } = service;
  const image = imageLabel(service);
  const shownPorts = ports.filter(({ shift }, index) => shift || index < MOST_PORTS);
  return (
    <>
      {oldName && <span className="text-xs wrap-anywhere text-muted">{count > 1 ? "renamed" : `was ${oldName}`}</span>}
      {image && (
        <span className="font-mono text-xs wrap-anywhere text-muted">
          {image[0]}
          <wbr />
          <span className={clsx(image[1].includes("→") && "font-semibold text-ink")}>{image[1]}</span>
        </span>
      )}
      {replicas && <span className="text-xs text-muted">{swarmText(replicas)}</span>}
      {inside && <span className="text-xs wrap-anywhere text-muted">in the network of {inside}</span>}
      {shownPorts.map((port) => (
        <Line key={port.name} part={port} {...PORT} />
      ))}
      {ports.length > shownPorts.length && (
        <span className="text-xs text-muted">and {plural(ports.length - shownPorts.length, "more port")}</span>
      )}
      {networks.map((network) => network.shift && <Line key={idOf(network)} part={network} {...NETWORK} />)}
    </>
  );
}

export function ServiceTile({ tile }: Readonly<{ tile: Tile }>): ReactNode {
  const { pointing, health, progress } = use(SceneContext);
  const [isUnfolded, setUnfolded] = useState(false);
  if (isUnfolded) return tile.map((service) => <ServiceTile key={service.key} tile={[service]} />);

  const [service, keys] = [tile[0], tile.map(({ key }) => key)];
  const { key, block, kind, mounts } = service;
  const name = commonName(tile.map(({ name }) => name));
  const condition = health.get(key);
  const state = progress?.get(key)?.state;
  return (
    <li
      data-tile
      data-id={tile.length > 1 ? block : key}
      data-tone={isChanging(service) ? KIND_LOOKS[kind].tone : condition?.problem ? "red" : "grey"}
      className={clsx(
        "relative flex w-full min-w-0 flex-col rounded-md border bg-surface @md:w-49",
        isChanging(service) || condition?.problem
          ? "border-tone/70 bg-linear-to-r from-tone/6 to-tone/6"
          : "border-edge/40",
      )}
    >
      <Target keys={keys} className="grid flex-1 grid-cols-1 content-start gap-px px-2.5 py-1.5">
        <CutName name={name} className={clsx("text-sm font-semibold", tile.length > 1 && "pr-9")} />
        <Facts service={service} count={tile.length} />
        <span className="mt-0.5 flex flex-wrap items-center justify-between gap-x-1.5 gap-y-0.5 empty:hidden">
          {"selection" in pointing && <Mark kind={kind} />}
          <ProgressOf keys={keys} />
          {condition && (!state || state === "done") && <ContainerBadge {...condition} />}
        </span>
      </Target>
      {tile.length > 1 && (
        <button
          type="button"
          aria-label={`×${tile.length}: show each ${name}`}
          onClick={() => setUnfolded(true)}
          className="absolute top-1 right-1 h-6 min-w-7 rounded border bg-surface px-1 text-xs font-semibold hover:bg-subtle"
        >
          ×{tile.length.toLocaleString("en")}
        </button>
      )}
      {mounts.map((mount) => (
        <div key={idOf(mount)} className="border-t">
          <MountLine mount={mount} outlives={kind === "destroy"} />
        </div>
      ))}
    </li>
  );
}
