import type { ReactNode } from "react";
import { AcrossWorkspaces } from "@/components/outputs/across-workspaces";
import { LineLink } from "@/components/source/line-link";
import type { RootCause } from "@/lib/review/diff/outline";
import type { Line } from "./use-place";

export type ShowSource = ((line: Line) => void) | undefined;

/** A cause gives its location once: as a link where the sentence names it, or else after the sentence. */
export function CauseSentence({
  cause: { kind, sentence, location },
  onShowSource,
}: Readonly<{ cause: RootCause; onShowSource: ShowSource }>): ReactNode {
  const whole = <AcrossWorkspaces key="sentence" sentence={sentence} />;
  if (!location || !onShowSource) return whole;
  const line = kind === "file" ? { ...location, line: 0 } : location;
  const name = kind === "file" ? line.file : `${line.file}:${line.line}`;
  const link = <LineLink key="line" line={line} onClick={onShowSource} />;
  const at = sentence.indexOf(name);
  const rest = sentence.slice(at + name.length);
  return at < 0 || /^\d/.test(rest) ? [whole, " ", link] : [sentence.slice(0, at), link, rest];
}
