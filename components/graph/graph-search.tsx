import { type ReactNode, useState } from "react";
import { SearchInput } from "@/components/ui/fields";
import type { BlockChange } from "@/lib/review/diff/changes";

const SUGGESTIONS = 8;

type Props = Readonly<{ addresses: readonly string[]; changes: readonly BlockChange[]; onPick(address: string): void }>;

/** Finds a block by its address, or by the name that its node shows. */
export function GraphSearch({ addresses, changes, onPick }: Props): ReactNode {
  const [text, setText] = useState("");
  const wanted = text.trim().toLowerCase();
  const has = (within = ""): boolean => within.toLowerCase().includes(wanted);
  const named = new Set(wanted ? changes.flatMap(({ name, block }) => (has(name) ? block : [])) : []);
  const found = wanted
    ? addresses.filter((address) => has(address) || named.has(address)).sort((one, other) => one.length - other.length)
    : [];
  const pick = (address: string | undefined): void => {
    if (!address) return;
    setText("");
    onPick(address);
  };
  return (
    <div className="relative w-40 max-sm:flex-1">
      <SearchInput
        label="Find in the graph"
        value={text}
        onValue={setText}
        onKeyDown={({ key }) => key === "Enter" && pick(found[0])}
        className="py-1!"
      />
      {wanted && (
        <div className="card absolute top-full z-10 mt-1 grid w-max max-w-80 min-w-full grid-cols-1 p-1 text-xs shadow-lg">
          {found.slice(0, SUGGESTIONS).map((address) => (
            <button
              key={address}
              type="button"
              onClick={() => pick(address)}
              className="truncate rounded px-2 py-1.5 text-left font-mono hover:bg-subtle"
            >
              {address}
            </button>
          ))}
          {found.length === 0 && <p className="px-2 py-1.5 text-muted">No name or address has that in it.</p>}
          {found.length > SUGGESTIONS && (
            <p className="px-2 py-1.5 text-muted">and {found.length - SUGGESTIONS} more</p>
          )}
        </div>
      )}
    </div>
  );
}
