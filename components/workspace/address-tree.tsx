"use client";
import clsx from "clsx";
import { ChevronRight, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { TroubleBadge } from "@/components/health/badges";
import type { Trouble } from "@/components/health/troubles";
import { useUrlState } from "@/components/hooks/use-url-state";
import { Badge } from "@/components/ui/badge";
import { Checkbox, SearchInput } from "@/components/ui/fields";
import { Link } from "@/components/ui/link";
import { plural } from "@/components/ui/plural";
import type { AddressListing } from "@/lib/server/history/resources";
import { type Branch, toTree } from "./address-groups";
import { resourcesHref } from "./links";

/** A longer tree starts closed, and a longer list of siblings starts cut short. */
const MOST_ROWS = 200;

type Place = Readonly<{
  workspace: string;
  /** Kept in links, when an old version is shown. */ serial?: number;
  selected: string;
  /** Worst first. */
  troubles: readonly Trouble[];
}>;
type BranchProps = Readonly<{ branch: Branch; place: Place; startsOpen: boolean }>;

const row =
  "flex w-full items-center gap-1.5 rounded px-2 py-1.5 text-left font-mono text-xs -outline-offset-2 hover:bg-subtle";

/** A module's label ends in a dot, and a block's instances go on with a bracket. */
function troubleUnder({ prefix, label }: Branch, troubles: readonly Trouble[]): Trouble | undefined {
  const start = prefix + label + (label.endsWith(".") ? "" : "[");
  return troubles.find(({ address }) => address.startsWith(start));
}

function Group({ branch, place, startsOpen }: BranchProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? (startsOpen || place.selected.startsWith(branch.prefix + branch.label));
  const trouble = !open && troubleUnder(branch, place.troubles);
  return (
    <>
      <button type="button" aria-expanded={open} onClick={() => setChosen(!open)} className={row}>
        <ChevronRight className={clsx("-ml-1 size-3.5! text-muted", open && "rotate-90")} />
        <span className="min-w-0 flex-1 wrap-anywhere">{branch.label.replace(/\.$/, "")}</span>
        {trouble && <TroubleBadge {...trouble} />}
        <span className="font-sans text-muted">{branch.count}</span>
      </button>
      {open && (
        <div className="ml-2.5 border-l pl-1.5">
          <Branches {...{ branch, place, startsOpen }} />
        </div>
      )}
    </>
  );
}

function Leaf({
  branch: { prefix, label },
  address: { key, mark },
  place,
}: Omit<BranchProps, "startsOpen"> & Readonly<{ address: AddressListing }>): ReactNode {
  const isSelected = key === place.selected;
  const trouble = place.troubles.find(({ address }) => address === key);
  return (
    <Link
      href={resourcesHref(place.workspace, { address: key, serial: place.serial })}
      scroll={false}
      aria-current={isSelected ? "true" : undefined}
      className={clsx(row, isSelected && "bg-subtle font-semibold")}
    >
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className="text-[0px]">{prefix}</span>
        {label}
      </span>
      {trouble && <TroubleBadge {...trouble} />}
      {mark && <Badge tone={mark === "tainted" ? "amber" : "grey"}>{mark}</Badge>}
    </Link>
  );
}

function Branches({ branch: parent, place, startsOpen }: BranchProps): ReactNode {
  const [limit, setLimit] = useState(MOST_ROWS);
  const all = [...parent.branches];
  const shown = all.filter(
    ([, { prefix, label }], index) => index < limit || place.selected.startsWith(prefix + label),
  );
  return (
    <ul>
      {shown.map(([name, branch]) => (
        <li key={name}>
          {branch.address ? (
            <Leaf address={branch.address} {...{ branch, place }} />
          ) : (
            <Group {...{ branch, place, startsOpen }} />
          )}
        </li>
      ))}
      {shown.length < all.length && (
        <li>
          <button
            type="button"
            onClick={() => setLimit(limit + 5 * MOST_ROWS)}
            className={clsx(row, "font-sans text-accent")}
          >
            {(all.length - shown.length).toLocaleString("en")} more
          </button>
        </li>
      )}
    </ul>
  );
}

export function AddressTree({
  addresses,
  gone,
  ...place
}: Place & Readonly<{ addresses: readonly AddressListing[]; gone: readonly AddressListing[] }>): ReactNode {
  const [filter, setFilter] = useUrlState("filter");
  const [goneWanted, setGoneWanted] = useState<boolean>();
  const withGone = goneWanted ?? (addresses.length === 0 || gone.some(({ key }) => key === place.selected));
  const [onlyProblems, setOnlyProblems] = useState(false);
  const unwell = useMemo(
    () => new Set(place.troubles.flatMap(({ address, problem }) => (problem ? address : []))),
    [place.troubles],
  );
  const only = onlyProblems && unwell.size > 0 ? unwell : undefined;
  const tree = useMemo(() => {
    const words = filter.normalize().toLowerCase().split(/\s+/);
    return toTree(
      [...addresses, ...(withGone ? gone : [])].filter(
        ({ key }) => (!only || only.has(key)) && words.every((word) => key.toLowerCase().includes(word)),
      ),
    );
  }, [addresses, gone, withGone, filter, only]);
  return (
    <nav aria-label="Addresses" className="card overflow-hidden lg:sticky lg:top-4">
      <div className="grid gap-2 border-b p-2">
        <SearchInput label="Filter by address" value={filter} onValue={setFilter} />
        {unwell.size > 0 && (
          <Checkbox
            label={
              <span className="flex items-center gap-1 font-medium text-red">
                <TriangleAlert /> Only the {plural(unwell.size, "problem")}
              </span>
            }
            checked={onlyProblems}
            onValue={setOnlyProblems}
          />
        )}
        {gone.length > 0 && (
          <Checkbox
            label={`With ${gone.length.toLocaleString("en")} destroyed or forgotten`}
            checked={withGone}
            onValue={setGoneWanted}
          />
        )}
      </div>
      <div className="max-h-60 overflow-y-auto p-1.5 lg:max-h-[70dvh]">
        {tree.count > 0 ? (
          <Branches branch={tree} place={place} startsOpen={tree.count <= MOST_ROWS} />
        ) : (
          <p className="p-2 text-sm text-muted">No address has that in it.</p>
        )}
      </div>
    </nav>
  );
}
