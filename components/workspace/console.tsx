"use client";
import { type FormEvent, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { evaluateAction } from "@/app/actions/history";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { Diagnostics } from "@/components/source/diagnostics";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import type { ConsoleAnswer } from "@/lib/jobs/questions";

type Exchange = Readonly<{ expression: string; answer: ConsoleAnswer }>;

export function Console({ workspace }: Readonly<{ workspace: string }>): ReactNode {
  const task = useTask({ refresh: false });
  const [exchanges, setExchanges] = useState<readonly Exchange[]>([]);
  const [text, setText] = useState("");
  /** How many expressions back the arrow keys have gone. */
  const [back, setBack] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => void form.current?.scrollIntoView({ block: "nearest" }), [exchanges]);

  function send(event: FormEvent): void {
    event.preventDefault();
    if (task.busy) return;
    task.run(async () => {
      const answer = await dataOf(evaluateAction({ workspace, expression: text }));
      setExchanges((earlier) => [...earlier, { expression: text, answer }]);
      setText((typed) => (typed === text ? "" : typed));
      setBack(0);
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) return send(event);
    const to = back + (event.key === "ArrowUp" ? 1 : event.key === "ArrowDown" ? -1 : 0);
    const recalled = (steps: number): string => exchanges[exchanges.length - steps]?.expression ?? "";
    // What is being typed is never replaced.
    if (to === back || to < 0 || to > exchanges.length || text !== recalled(back)) return;
    event.preventDefault();
    setBack(to);
    setText(recalled(to));
  }

  return (
    <>
      <div role="log" aria-label="Answers" className="divide-y border-b empty:hidden">
        {exchanges.map(({ expression, answer }, index) => (
          <div key={index} className="grid grid-cols-1 gap-1.5 px-4 py-3">
            <pre className="font-mono text-sm whitespace-pre-wrap wrap-anywhere text-muted">&gt; {expression}</pre>
            {"text" in answer ? (
              <pre className="font-mono text-sm whitespace-pre-wrap wrap-anywhere">{answer.text}</pre>
            ) : (
              <Diagnostics diagnostics={answer.diagnostics} />
            )}
          </div>
        ))}
      </div>
      <form ref={form} onSubmit={send} className="grid grid-cols-1 gap-2 p-4">
        {task.error && <Notice tone="red">{task.error}</Notice>}
        <div className="flex items-start gap-2">
          <Textarea
            aria-label="Expression"
            placeholder="docker_container.web.ports[*].external"
            rows={1}
            value={text}
            onValue={setText}
            onKeyDown={onKeyDown}
            code
            className="resize-none"
          />
          <Button type="submit" look="primary" busy={task.busy}>
            Evaluate
          </Button>
        </div>
        <p className="text-xs text-muted">
          Enter evaluates, Shift+Enter starts a new line, and ↑ brings back an earlier expression.
        </p>
      </form>
    </>
  );
}
