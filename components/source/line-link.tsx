import type { ReactNode } from "react";
import { SourceLink } from "@/components/forges/source-link";
import type { Line } from "@/components/review/use-place";

export function LineLink({ line, onClick }: Readonly<{ line: Line; onClick(line: Line): void }>): ReactNode {
  return (
    <span>
      <button
        type="button"
        onClick={() => onClick(line)}
        className="text-left font-mono text-xs font-normal text-muted underline decoration-edge/50 underline-offset-2 hover:text-ink"
      >
        {line.line ? `${line.file}:${line.line}` : line.file}
      </button>
      <SourceLink file={line.file} line={line.line} />
    </span>
  );
}
