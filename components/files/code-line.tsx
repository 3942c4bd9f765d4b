import clsx from "clsx";
import { MessageSquarePlus } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { DiffLine } from "@/lib/review/diff/lines";
import type { Token } from "./highlight";

const LONGEST_SHOWN = 1000;

type Props = Readonly<{
  index: number;
  line: DiffLine;
  tokens?: readonly Token[];
  /** The file has two versions, so a line has two numbers. */
  isCompared: boolean;
  isMarked: boolean;
  isInMarkedBlock: boolean;
  mayComment: boolean;
}>;

function LongText({ text }: Readonly<{ text: string }>): ReactNode {
  const [isWhole, setIsWhole] = useState(false);
  if (isWhole) return text;
  return (
    <>
      {text.slice(0, LONGEST_SHOWN)}{" "}
      <button type="button" className="link font-sans" onClick={() => setIsWhole(true)}>
        Show {(text.length - LONGEST_SHOWN).toLocaleString("en")} more characters
      </button>
    </>
  );
}

const number = "w-10 shrink-0 pr-1.5 text-right text-muted select-none";

/** Clicks are its file's to answer, by `data-index` and `data-comment`, so that it is drawn again only when it changes. */
export const CodeLine = memo(function CodeLine(props: Props): ReactNode {
  const { index, line, tokens, isCompared, isMarked, isInMarkedBlock, mayComment } = props;
  const { text, before, after } = line;
  const change = !before ? "added" : !after ? "removed" : undefined;
  return (
    <div
      data-index={index}
      data-change={change}
      data-tone={change && (change === "added" ? "green" : "red")}
      aria-current={isMarked ? "location" : undefined}
      className={clsx(
        "group/line relative flex scroll-mt-12 border-l-2 pr-8",
        isMarked || isInMarkedBlock ? "border-l-accent" : "border-l-transparent",
        change ? "bg-tone/8" : isMarked && "bg-accent/8",
        isMarked && "outline -outline-offset-1 outline-accent/50",
      )}
    >
      {isCompared && <span className={clsx(number, after && "max-sm:hidden")}>{before}</span>}
      <span className={clsx(number, isCompared && !after && "max-sm:hidden")}>
        {isCompared ? after : (after ?? before)}
      </span>
      <span className="w-4 shrink-0 text-tone select-none">{change && (change === "added" ? "+" : "−")}</span>
      <code className="min-w-0 whitespace-pre-wrap wrap-anywhere">
        {text.length > LONGEST_SHOWN ? (
          <LongText text={text} />
        ) : (
          (tokens?.map(([part, className], at) =>
            className ? (
              <span key={at} className={className}>
                {part}
              </span>
            ) : (
              part
            ),
          ) ?? text)
        )}
      </code>
      {mayComment && (
        <button
          type="button"
          data-comment
          aria-label={`Comment on line ${after ?? before}`}
          title="Comment on this line"
          className={clsx(
            "absolute -top-0.5 right-1 z-1 size-6 place-items-center rounded-md bg-accent text-on-accent",
            isMarked ? "grid" : "hidden group-hover/line:grid",
          )}
        >
          <MessageSquarePlus className="size-3.5!" />
        </button>
      )}
    </div>
  );
});
