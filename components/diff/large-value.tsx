"use client";
import { type ReactNode, useState } from "react";
import { useJson } from "@/components/hooks/use-json";
import { plural } from "@/components/ui/plural";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { Shown } from "@/lib/secrets/redacted";
import { LineDiff } from "./line-diff";

const EXCERPT = 162;

type Side = Readonly<{ text?: string; error?: Error }>;

function useWhole(value: Shown | undefined, isWanted: boolean): Side {
  const { data, error } = useJson<string>(isWanted ? value?.whole?.url : undefined);
  return { text: value?.whole ? data : (value?.text ?? ""), error };
}

function Excerpt({ value: { kind, text, whole }, tone }: Readonly<{ value: Shown; tone?: string }>): ReactNode {
  const excerpt = !whole && text.length > EXCERPT ? `${text.slice(0, EXCERPT)}…` : text;
  return (
    <div data-tone={tone} className={tone && "rounded-sm bg-tone/8 px-0.5 text-tone"}>
      {kind === "string" ? JSON.stringify(excerpt) : excerpt}
    </div>
  );
}

/** A row of which the page has only an excerpt, until it is asked for. */
export function LargeValue({ change, before: old, after }: Pick<DiffRow, "change" | "before" | "after">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const before = change === "same" ? undefined : old;
  const [earlier, later] = [useWhole(before, isOpen), useWhole(after, isOpen)];
  const isLoaded = isOpen && earlier.text !== undefined && later.text !== undefined;
  const error = earlier.error ?? later.error;
  const length = Math.max(before?.whole?.length ?? 0, after?.whole?.length ?? 0);
  const isChange = !!before && !!after;
  const downloads = [
    [isChange ? "Download the old one" : "Download", before?.whole],
    [isChange ? "Download the new one" : "Download", after?.whole],
  ] as const;
  return (
    <div className="grid grid-cols-1 gap-0.5 whitespace-normal">
      {isLoaded ? (
        <LineDiff before={change === "same" ? later.text : earlier.text} after={later.text} />
      ) : (
        <>
          {before && <Excerpt value={before} tone="red" />}
          {after && <Excerpt value={after} tone={isChange ? "green" : undefined} />}
        </>
      )}
      <div className="flex flex-wrap items-center gap-x-3 font-sans text-muted">
        {plural(length, "character")}
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} className="link min-h-6">
          {isLoaded ? "Show less" : isOpen && !error ? "Loading…" : isChange ? "Compare in full" : "Show in full"}
        </button>
        {downloads.map(
          ([label, whole]) =>
            whole && (
              <a key={label} href={`${whole.url}&download`} download className="link inline-flex min-h-6 items-center">
                {label}
              </a>
            ),
        )}
        {error && (
          <span role="alert" className="text-red">
            {error.message}
          </span>
        )}
      </div>
    </div>
  );
}
