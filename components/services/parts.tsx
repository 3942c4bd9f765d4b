// The small things of the Services picture: a name that can be clicked, a mark of change, a network and a mount.
import clsx from "clsx";
import { Database, Folder, Network } from "lucide-react";
import { type ReactNode, use, useEffect, useRef } from "react";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { CutName } from "@/components/graph/cut-name";
import { overall } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import { Link } from "@/components/ui/link";
import { resourcesHref } from "@/components/workspace/links";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { Mounted, Part, Shift } from "@/lib/review/services/service";
import { sizeText } from "@/lib/review/size-text";
import { isSelected, SceneContext } from "./scene";
import { isChanging } from "./tiles";

type TargetProps = Readonly<{
  /** The instances that it stands for. With none, it cannot be clicked. */
  keys: readonly string[];
  className: string;
  children: ReactNode;
}>;

export function Target({ keys, className, children }: TargetProps): ReactNode {
  const { pointing } = use(SceneContext);
  const isChosen = keys.some((key) => isSelected(pointing, key));
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    // Of a selected block's many tiles, the first comes into view.
    const first = isChosen && button.current?.closest("[data-picture]")?.querySelector("[aria-pressed=true]");
    if (first && first === button.current) first.scrollIntoView({ block: "nearest" });
  }, [isChosen]);

  if (keys.length === 0) return <span className={className}>{children}</span>;
  const look = clsx(className, "scroll-m-10 rounded-[5px] text-left -outline-offset-1 hover:bg-edge/10");
  if ("workspace" in pointing)
    return (
      <Link href={resourcesHref(pointing.workspace, { address: keys[0] })} className={look}>
        {children}
      </Link>
    );
  return (
    <button
      ref={button}
      type="button"
      aria-pressed={isChosen}
      onClick={() => pointing.onSelect(isChosen ? "" : keys[0])}
      className={clsx(look, isChosen && "outline-2 outline-accent")}
    >
      {children}
    </button>
  );
}

export function Mark({ kind, children = kind }: Readonly<{ kind: ChangeKind; children?: ReactNode }>): ReactNode {
  return (
    <span data-tone={KIND_LOOKS[kind].tone} className="font-sans text-xs font-medium whitespace-nowrap text-tone">
      {kind !== "unchanged" && `${KIND_LOOKS[kind].symbol} `}
      {children}
    </span>
  );
}

export function ShiftMark({ shift, words }: Readonly<{ shift?: Shift; words: Record<Shift, string> }>): ReactNode {
  return shift && <Mark kind={shift === "added" ? "create" : "destroy"}>{words[shift]}</Mark>;
}

export function ProgressOf({ keys }: Readonly<{ keys: readonly string[] }>): ReactNode {
  const { progress } = use(SceneContext);
  const each = keys.flatMap((key) => progress?.get(key) ?? []);
  const state = overall(each.map(({ state }) => state));
  const label = each.find((one) => one.state === state)?.label;
  return state && <ProgressLabel progress={{ state, label }} />;
}

const keysOf = ({ key }: Part): string[] => (key ? [key] : []);

export function NetworkName({ network }: Readonly<{ network: Part }>): ReactNode {
  return (
    <Target keys={keysOf(network)} className="flex min-h-6 min-w-0 items-center gap-1.5 px-1">
      <Network role="img" aria-label="Network" className="size-3.5!" />
      <CutName name={network.name} />
      {isChanging(network) && <Mark kind={network.kind!} />}
      <ProgressOf keys={keysOf(network)} />
    </Target>
  );
}

const MOUNT_TYPES = { volume: "Volume", path: "Host path", anonymous: "Anonymous volume" };

/** `outlives` is for a mount whose container is destroyed. */
type MountProps = Readonly<{ mount: Part & Partial<Mounted>; outlives?: boolean }>;

/** A volume that nothing mounts has no `type` or `target`. */
export function MountLine({ mount, outlives }: MountProps): ReactNode {
  const { name, oldName, key = "", kind, type = "volume", target, shift, isErased } = mount;
  const bytes = use(SceneContext).sizes[key];
  const Icon = type === "path" ? Folder : Database;
  return (
    <Target keys={keysOf(mount)} className="grid w-full grid-cols-1 px-2.5 py-1 text-xs">
      <span className="flex items-center gap-1.5" title={target && `Mounted at ${target}`}>
        <Icon role="img" aria-label={MOUNT_TYPES[type]} className="size-3.5! text-muted" />
        <CutName name={name} className={clsx(shift === "removed" && "line-through")} />
        {bytes !== undefined && (
          <span title="As last measured" className="ml-auto whitespace-nowrap text-muted">
            {sizeText(bytes)}
          </span>
        )}
      </span>
      <span className="flex flex-wrap items-center gap-x-2 pl-5 empty:hidden">
        {isChanging(mount) && <Mark kind={kind!} />}
        {isErased && <b className="font-semibold wrap-anywhere text-red">data erased{oldName && ` from ${oldName}`}</b>}
        {outlives && !isErased && !isChanging(mount) && <Mark kind="unchanged">kept</Mark>}
        <ShiftMark shift={shift} words={{ added: "mounted", removed: "unmounted" }} />
        <ProgressOf keys={keysOf(mount)} />
      </span>
    </Target>
  );
}
