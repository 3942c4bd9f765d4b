"use client";
import { Server } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useUrlState } from "@/components/hooks/use-url-state";
import { plural } from "@/components/ui/plural";
import type { Picture } from "@/lib/review/services/picture";
import { idOf, type Part } from "@/lib/review/services/service";
import type { Live } from "@/lib/server/health/services";
import { MountLine, NetworkName } from "./parts";
import { isSelected, type Scene, SceneContext } from "./scene";
import { ServiceTile } from "./service-tile";
import { isChanging, openingTiles, type Tile, tilesOf } from "./tiles";

type Props = Pick<Scene, "pointing" | "progress"> & Readonly<{ picture: Picture; live?: Live }>;

const FRAME = "max-w-full min-w-0 rounded-lg border border-dashed border-edge/60 bg-canvas px-2 @max-md:w-full";
const FRAME_TITLE = "flex min-h-7.5 flex-wrap items-center gap-x-1 text-xs font-medium text-muted";
const NOTE = "border-b bg-subtle px-3 py-1.5 text-xs text-muted";

const countOf = (tiles: readonly Tile[]): number => tiles.reduce((sum, { length }) => sum + length, 0);

type SegmentProps = Readonly<{ networks: readonly Part[]; tiles: readonly Tile[]; left: number; isPartial: boolean }>;

function SegmentFrame({ networks, tiles, left, isPartial }: SegmentProps): ReactNode {
  return (
    <li className={FRAME}>
      <p className={FRAME_TITLE}>
        {networks.map((network) => (
          <NetworkName key={idOf(network)} network={network} />
        ))}
        {networks.length === 0 && (isPartial ? "Containers" : "No network")}
        {left > 0 && <span className="ml-auto pl-2 font-normal">{left.toLocaleString("en")} not drawn</span>}
      </p>
      {tiles.length > 0 && (
        <ul className="flex flex-wrap gap-2 pb-2">
          {tiles.map((tile) => (
            <ServiceTile key={tile[0].key} tile={tile} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** Hosts, the networks on each, and the containers on those: of a plan, of two versions, or of what runs now. */
export function ServicesPicture({ picture, live, pointing, progress }: Props): ReactNode {
  const [shown, setShown] = useUrlState("services");
  const health = useMemo(() => new Map(live?.containers.map((one) => [one.address, one])), [live]);
  const { hosts, all, opening } = useMemo(() => {
    const hosts = picture.hosts.map((host) => ({
      ...host,
      segments: host.segments.map(({ networks, services }) => ({ networks, tiles: tilesOf(services, health) })),
    }));
    const all = hosts.flatMap(({ segments }) => segments.flatMap(({ tiles }) => tiles));
    const hasChanges = picture.hosts.some(({ segments, volumes }) =>
      [
        ...volumes,
        ...segments.flatMap(({ networks, services }) => [
          ...networks,
          ...services,
          ...services.flatMap(({ mounts }) => mounts),
        ]),
      ].some(isChanging),
    );
    return { hosts, all, opening: openingTiles(all, health, hasChanges) };
  }, [picture, health]);

  const isWhole = shown === "all" || opening.size === all.length;
  const isChosen = ({ key }: Part): boolean => !!key && isSelected(pointing, key);
  const isWanted = (part: Part): boolean => isWhole || isChanging(part) || isChosen(part);
  const isDrawn = (tile: Tile): boolean =>
    isWhole || opening.has(tile) || tile.some(isChosen) || tile[0].mounts.some(isChosen);

  function drawHost({ host, segments, volumes }: (typeof hosts)[number]): ReactNode {
    const frames = segments.flatMap(({ networks, tiles: every }) => {
      const tiles = every.filter(isDrawn);
      return tiles.length > 0 || networks.some(isWanted)
        ? { networks, tiles, left: countOf(every) - countOf(tiles) }
        : [];
    });
    const unmounted = volumes.filter(isWanted);
    if (frames.length + unmounted.length === 0) return null;
    return (
      <div key={host} className="grid grid-cols-1 gap-2 p-3 not-last:border-b">
        {(host || hosts.length > 1) && (
          <p className="flex items-center gap-1.5 text-sm font-medium">
            <Server role="img" aria-label="Host" className="text-muted" /> {host ?? "Host not known"}
          </p>
        )}
        <ul aria-label={host ? `Networks on ${host}` : "Networks"} className="flex flex-wrap items-start gap-2">
          {frames.map((frame) => (
            <SegmentFrame key={frame.networks.map(idOf).join("\n")} {...frame} isPartial={picture.isPartial} />
          ))}
          {unmounted.length > 0 && (
            <li className={FRAME}>
              <p className={FRAME_TITLE}>{picture.isPartial ? "Volumes" : "Not mounted"}</p>
              <ul className="flex flex-wrap gap-2 pb-2">
                {unmounted.map((volume) => (
                  <li key={volume.key} className="w-full rounded-md border border-edge/40 bg-surface @md:w-49">
                    <MountLine mount={volume} />
                  </li>
                ))}
              </ul>
            </li>
          )}
        </ul>
      </div>
    );
  }

  return (
    <SceneContext value={{ pointing, progress, health, sizes: live?.sizes ?? {} }}>
      <div data-picture className="@container">
        {picture.isPartial && <p className={NOTE}>This run has no record of its networks, ports and mounts.</p>}
        {opening.size < all.length && (
          <p className={NOTE}>
            {isWhole ? "All" : `${countOf(all.filter(isDrawn)).toLocaleString("en")} of`}{" "}
            {plural(countOf(all), "container")} are drawn.{" "}
            <button type="button" onClick={() => setShown(isWhole ? "" : "all")} className="link">
              {isWhole ? "Show fewer" : "Show all"}
            </button>
          </p>
        )}
        {hosts.map(drawHost)}
      </div>
    </SceneContext>
  );
}
