"use client";
import { ExternalLink } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { sourceUrl } from "@/lib/server/forges/address";
import type { GitOrigin } from "@/lib/server/git/origin";

/** Where the files of the run on this page were fetched from. */
export const SourceOrigin = createContext<GitOrigin | undefined>(undefined);

export function SourceLink({ file, line }: Readonly<{ file: string; line?: number }>): ReactNode {
  const origin = use(SourceOrigin);
  const href = origin && sourceUrl(origin, file, line);
  const label = `Open ${file}${line ? `:${line}` : ""} in the repository`;
  return (
    href && (
      <a
        href={href}
        rel="noreferrer"
        title={label}
        aria-label={label}
        className="-my-1 inline-flex size-6 items-center justify-center align-middle text-muted hover:text-ink"
      >
        <ExternalLink className="size-3!" />
      </a>
    )
  );
}
