"use client";
import { nextDiagnostic } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/plural";
import { type Outline, outline } from "@/lib/config/editing/outline";
import { Scope } from "@/lib/config/editing/scope";
import type { Schemas } from "@/lib/config/editing/shapes";
import { isConfiguration, isVariableFile } from "@/lib/config/load/file-kinds";
import { assistance, formatIn, type Problem, recheck } from "./assistance";
import Editor from "./editor";

/** `outlines` are those of the other files. */
export type Surroundings = Readonly<{ schemas: Schemas; outlines: ReadonlyMap<string, Outline> }>;

type Props = Omit<ComponentProps<typeof Editor>, "extensions"> &
  Readonly<{ /** Until they are here, only the syntax is checked. */ surroundings?: Surroundings; tools?: ReactNode }>;

/** An editor that marks errors, completes and formats, where the file is Terraform's. Give it a `key` for each path. */
export default function AssistedEditor({ surroundings, tools, ...editor }: Props): ReactNode {
  const { path } = editor;
  const isTerraform = isConfiguration(path) || isVariableFile(path);
  const holder = useRef<HTMLDivElement>(null);
  const known = useRef(surroundings);
  const [problems, setProblems] = useState<readonly Problem[]>([]);
  const viewIn = (): EditorView | null => holder.current && EditorView.findFromDOM(holder.current);

  useEffect(() => {
    known.current = surroundings;
    viewIn()?.dispatch({ effects: recheck.of(null) });
  }, [surroundings]);

  function format(): void {
    if (path.endsWith(".json")) return;
    if (!formatIn(viewIn()!, path)) toast.error("A file with a syntax error cannot be formatted. Mend that first.");
  }

  const extensions = (): ReturnType<typeof assistance> =>
    assistance({
      scopeOf: (text) =>
        known.current
          ? new Scope(path, new Map(known.current.outlines).set(path, outline(path, text)), known.current.schemas)
          : Scope.unknown(path),
      onProblems: setProblems,
      format,
    });

  const [first] = problems;
  const isRed = problems.some(({ severity }) => severity === "error");
  return (
    <div ref={holder} className="flex min-h-0 flex-1 flex-col">
      <Editor {...editor} extensions={isTerraform ? extensions : undefined} />
      <div className="flex min-h-10 items-center gap-3 border-t py-1 pr-1.5 pl-3 text-xs">
        <div aria-live="polite" className="min-w-0 flex-1">
          {first && (
            <button
              type="button"
              title="Go to the next problem (F8)"
              onClick={() => (viewIn()!.focus(), nextDiagnostic(viewIn()!))}
              className="flex max-w-full items-center gap-1.5 text-left"
            >
              {isRed ? <CircleAlert className="text-red" /> : <TriangleAlert className="text-amber" />}
              <span className="line-clamp-2">
                {problems.length > 1 && `${plural(problems.length, "problem")}. `}
                Line {first.line}: {first.message}
              </span>
            </button>
          )}
        </div>
        {tools}
        {isTerraform && !path.endsWith(".json") && (
          <Button look="quiet" title="Shift+Alt+F" onClick={format}>
            Format
          </Button>
        )}
      </div>
    </div>
  );
}
