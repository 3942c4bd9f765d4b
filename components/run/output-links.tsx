import type { ReactNode } from "react";
import { ValueText } from "@/components/diff/value";
import type { RunPage } from "./run-page";

const SHOWN_LINKS = 6;

/** The outputs that are web addresses. */
export function OutputLinks({ outputs = [] }: Pick<RunPage, "outputs">): ReactNode {
  const links = outputs.flatMap(({ path, after }) =>
    after?.kind === "string" && !after.whole && /^https?:\/\//.test(after.text) ? [{ path, after }] : [],
  );
  return links.slice(0, SHOWN_LINKS).map(({ path, after }) => (
    <span key={path} className="font-mono text-xs leading-[1.16rem]">
      <span className="text-muted">{path}</span> <ValueText value={after} linked />
    </span>
  ));
}
