"use client";
import { createContext, type ReactNode, use } from "react";
import { LinkToRun } from "@/components/run/run-link";
import type { ReadView } from "@/lib/server/outputs/run-outputs";

/** What the run on this page has read of other workspaces, as far as its reader may know them. */
export const SharedReads = createContext<readonly ReadView[]>([]);

export function WithReads({
  reads = [],
  children,
}: Readonly<{ reads?: readonly ReadView[]; children: ReactNode }>): ReactNode {
  return <SharedReads value={reads}>{children}</SharedReads>;
}

const CHANGED_OUTPUT = /^\.outputs\.([^\s.[]+)(.*?) changed/;

/** A cause is stored once for all readers, so it names a data source. This names the workspace and the run behind that. */
export function AcrossWorkspaces({ sentence }: Readonly<{ sentence: string }>): ReactNode {
  for (const { source, addresses, changes } of use(SharedReads)) {
    for (const address of source ? addresses : []) {
      const start = sentence.indexOf(`${address}.outputs.`);
      // After a dot, it is the end of an address in some module.
      if (start < 0 || sentence[start - 1] === ".") continue;
      const rest = sentence.slice(start + address.length);
      const [clause, output, part] = rest.match(CHANGED_OUTPUT) ?? [];
      if (!clause) continue;
      const run = changes.find(({ name }) => name === output)?.run;
      return (
        <>
          {sentence.slice(0, start)}
          {source!.name}’s output {output}
          {part} changed
          {run && (
            <>
              {" "}
              in its{" "}
              <span className="whitespace-nowrap">
                <LinkToRun run={run} />
              </span>
            </>
          )}
          {rest.slice(clause.length)}
        </>
      );
    }
  }
  return sentence;
}
