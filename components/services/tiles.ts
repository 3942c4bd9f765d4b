import { groupBy } from "@/lib/collections/maps";
import { worstFirst } from "@/lib/review/diff/kinds";
import type { Part, Service } from "@/lib/review/services/service";
import type { Scene } from "./scene";

/** One service, or several instances of a block between which there is nothing to tell but their names. */
export type Tile = readonly Service[];

/** Up to here, everything is drawn at once. */
const ALL_UP_TO = 12;
export const MOST_TILES = 60;

export const isChanging = ({ kind = "unchanged" }: Pick<Part, "kind">): boolean => kind !== "unchanged";

/** Problems, then changes from the worst. A container that stays while its volume changes comes last of those. */
function rankOf([{ key, kind, mounts }]: Tile, health: Scene["health"]): number {
  if (health.get(key)?.problem) return -1;
  return worstFirst.indexOf(kind) - (kind === "unchanged" && mounts.some(isChanging) ? 0.5 : 0);
}

export function tilesOf(services: readonly Service[], health: Scene["health"]): Tile[] {
  const alike = groupBy(services, ({ key, name, oldName, ...rest }) => {
    const { problem, state, healthcheck, stale } = health.get(key) ?? {};
    return JSON.stringify([rest, !oldName, problem, state, healthcheck, stale]);
  });
  return [...alike.values()].sort((one, other) => rankOf(one, health) - rankOf(other, health));
}

/** The tiles that a picture opens on. Of many, a plan's are those that change, and a workspace's the first. */
export function openingTiles(tiles: readonly Tile[], health: Scene["health"], hasChanges: boolean): Set<Tile> {
  if (tiles.length <= ALL_UP_TO) return new Set(tiles);
  const wanted = tiles.filter((tile) => !hasChanges || rankOf(tile, health) < worstFirst.indexOf("unchanged"));
  return new Set(wanted.sort((one, other) => rankOf(one, health) - rankOf(other, health)).slice(0, MOST_TILES));
}
