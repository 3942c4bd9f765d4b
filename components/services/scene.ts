import { createContext } from "react";
import type { Progress } from "@/components/run/progress";
import type { ContainerHealth } from "@/lib/server/health/health";

/** A review's picture selects what is clicked. A workspace's leads to its page. */
export type Pointing = Readonly<{ selection: string; onSelect(address: string): void } | { workspace: string }>;

/** All that the parts of a picture share. The maps are by address. */
export type Scene = Readonly<{
  pointing: Pointing;
  health: ReadonlyMap<string, ContainerHealth>;
  sizes: Readonly<Record<string, number>>;
  progress?: ReadonlyMap<string, Progress>;
}>;

export const SceneContext = createContext<Scene>({ pointing: { workspace: "" }, health: new Map(), sizes: {} });

/** The selection is an instance, or a whole block. */
export const isSelected = (pointing: Pointing, key: string): boolean =>
  "selection" in pointing &&
  !!pointing.selection &&
  (pointing.selection === key || pointing.selection === key.replace(/\[(\d+|"(\\.|[^"])*")\]/g, ""));
