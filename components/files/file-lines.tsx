"use client";
import { UnfoldVertical } from "lucide-react";
import {
  Fragment,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { CommentForm } from "@/components/comments/comment-form";
import { type Commenter, openDraft } from "@/components/comments/drafts";
import { ThreadView } from "@/components/comments/thread";
import { useKeys } from "@/components/hooks/use-keys";
import { formatLine, type Line, type Place } from "@/components/review/use-place";
import { plural } from "@/components/ui/plural";
import { groupBy } from "@/lib/collections/maps";
import type { BlockLines } from "@/lib/review/diff/blocks";
import { type DiffLine, endsOf, type Fold, foldLines, isChanged } from "@/lib/review/diff/lines";
import type { Entry } from "@/lib/review/diff/outline";
import type { Thread } from "@/lib/server/runs/comments";
import type { FileVersion, RunFile } from "@/lib/server/runs/files";
import { ChangeLinks } from "./change-links";
import { CodeLine } from "./code-line";
import { highlight } from "./highlight";
import type { SourceMap } from "./source-map";

/** What the run has to say of one file. */
export type Annotations = Readonly<{
  map: SourceMap;
  place: Place;
  commenter: Commenter;
  threads: readonly Thread[];
  /** The lines with an open form. */
  drafts: readonly Line[];
  mark?: Line;
}>;

type Props = Annotations & Readonly<{ path: string; file: RunFile; lines: readonly DiffLine[] }>;

/** A cause shows even on a line that is not changed, such as a variable's. */
const MOST_PINNED_CAUSES = 40;
const ARROWS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

export const textOf = (version?: FileVersion): string => (version && "text" in version ? version.text : "");

/** Centres an element that is out of view, and leaves one in view where it is. */
function reveal(element: Element | null | undefined): void {
  const [own, view] = [element, element?.closest("[data-files]")].map((one) => one?.getBoundingClientRect());
  if (own && view)
    element?.scrollIntoView({ block: own.bottom < view.top || own.top > view.bottom ? "center" : "nearest" });
}

function FoldButton({ fold: { from, to, changed }, onClick }: Readonly<{ fold: Fold; onClick(): void }>): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="flex min-h-6 w-full items-center gap-2 bg-subtle pl-5 font-sans text-muted -outline-offset-2 hover:text-ink"
    >
      <UnfoldVertical className="size-3.5!" />
      {changed > 0
        ? `${plural(to - from, "more line")}, ${changed.toLocaleString("en")} of them changed`
        : plural(to - from, "unchanged line")}
    </button>
  );
}

export function FileLines({ path, file, lines, map, place, commenter, threads, drafts, mark }: Props): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState<[number, number][]>([]);
  const [olds, news] = useMemo(
    () => [file.before, file.after].map((side) => highlight(path, textOf(side))),
    [path, file],
  );

  const lineAt = (index: number): Line => {
    const { before = 0, after } = lines[index];
    return { file: path, line: after ?? before, removed: !after };
  };
  const indexOf = ({ line, removed }: Line): number =>
    lines.findIndex((one) => (removed ? one.before : one.after) === line);
  function blockAt(index: number): BlockLines | undefined {
    const { line, removed } = lineAt(index);
    return (removed ? file.before : file.after)?.blocks.find(({ from, to }) => from <= line && line <= to);
  }

  const caused = useMemo(() => {
    const [gone, come] = [file.before, file.after].map(
      (side) => new Map(side?.blocks.map(({ from, name }) => [from, name])),
    );
    const found = new Map<number, readonly Entry[]>();
    lines.forEach((line, index) => {
      const { before = 0, after } = line;
      // A block that comes or goes is the cause of what it makes or destroys.
      const name = isChanged(line) && (after ? come.get(after) : gone.get(before));
      const own = name
        ? map.declared(path, name).changes.filter(({ kind }) => kind === (after ? "create" : "destroy"))
        : [];
      const changes = [...own, ...(after ? map.causedBy({ file: path, line: after }) : [])];
      if (changes.length > 0) found.set(index, changes);
    });
    return found;
  }, [path, file, lines, map]);

  const marked = mark ? indexOf(mark) : -1;
  const markedBlock = marked < 0 ? undefined : blockAt(marked);
  const talk = groupBy(threads, ({ line }) => indexOf(line!));
  const writing = new Set(drafts.map(indexOf));
  const pinned = [marked, ...talk.keys(), ...writing, ...[...caused.keys()].slice(0, MOST_PINNED_CAUSES)]
    .filter((index) => index >= 0)
    .join();
  const parts = useMemo(
    () => foldLines(lines, pinned ? pinned.split(",").map(Number) : [], opened),
    [lines, pinned, opened],
  );
  useEffect(() => {
    if (marked >= 0) reveal(holder.current?.querySelector("[aria-current]"));
  }, [marked]);

  function declaredAt(index: number): ReturnType<SourceMap["declared"]> {
    const block = blockAt(index);
    return block ? map.declared(path, block.name) : { address: "", changes: [] };
  }
  const markLine = (index: number): void => place.showSource(lineAt(index), declaredAt(index).address);
  const comment = (index: number): void => openDraft(commenter, formatLine(lineAt(index)));
  useKeys({ c: marked >= 0 && commenter.mayComment ? () => comment(marked) : undefined });

  function answerClick({ target }: MouseEvent): void {
    const row = (target as Element).closest<HTMLElement>("[data-index]");
    if (!row) return;
    if ((target as Element).closest("[data-comment]")) comment(Number(row.dataset.index));
    else if (getSelection()?.isCollapsed !== false) markLine(Number(row.dataset.index));
  }
  function answerKey(event: KeyboardEvent): void {
    const step = ARROWS[event.key];
    if (!step || event.target !== event.currentTarget) return;
    event.preventDefault();
    const next = marked < 0 ? parts.find((part) => typeof part === "number") : marked + step;
    if (next !== undefined && lines[next]) markLine(next);
  }

  function notesOn(index: number): ReactNode {
    if (!caused.has(index) && index !== marked && !talk.has(index) && !writing.has(index)) return null;
    const { address, changes } = declaredAt(index);
    return (
      <div className="grid grid-cols-1 gap-2 border-y bg-canvas px-3 py-1.5 font-sans text-base empty:hidden sm:pl-10">
        {caused.has(index) ? (
          <ChangeLinks label="This line causes" changes={caused.get(index)!} place={place} />
        ) : (
          index === marked && <ChangeLinks label="This block’s changes" {...{ changes, place }} />
        )}
        {talk.get(index)?.map((thread) => (
          <ThreadView key={thread.id} {...{ thread, commenter }} />
        ))}
        {writing.has(index) && (
          <CommentForm
            commenter={commenter}
            line={lineAt(index)}
            address={(changes.length > 0 && address) || undefined}
          />
        )}
      </div>
    );
  }

  function isInMarkedBlock({ before, after }: DiffLine): boolean {
    const line = mark?.removed ? before : after;
    return !!line && !!markedBlock && markedBlock.from <= line && line <= markedBlock.to;
  }

  return (
    <div
      ref={holder}
      role="group"
      aria-label={`Lines of ${path}`}
      tabIndex={0}
      onClick={answerClick}
      onKeyDown={answerKey}
      className="font-mono text-xs leading-5 -outline-offset-2"
    >
      {parts.map((part) =>
        typeof part === "number" ? (
          <Fragment key={part}>
            <CodeLine
              index={part}
              line={lines[part]}
              tokens={(lines[part].after ? news : olds)[lineAt(part).line - 1]}
              isCompared={!!file.before && !!file.after}
              isMarked={part === marked}
              isInMarkedBlock={isInMarkedBlock(lines[part])}
              mayComment={commenter.mayComment}
            />
            {notesOn(part)}
          </Fragment>
        ) : (
          <FoldButton
            key={`fold ${part.from}`}
            fold={part}
            onClick={() => setOpened([...opened, ...endsOf(part, lines.length)])}
          />
        ),
      )}
    </div>
  );
}
