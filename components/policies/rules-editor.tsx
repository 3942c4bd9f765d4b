"use client";
import { type CompletionSource, snippetCompletion } from "@codemirror/autocomplete";
import { linter, lintGutter } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { hcl } from "codemirror-lang-hcl";
import { type ReactNode, useState } from "react";
import Editor from "@/components/source/editor";
import { lintRules } from "@/lib/review/policies/lint";

const MEMBERS = new Map([
  ["change", ["address", "type", "action", "before", "after", "written", "image", "mounts_engine", "erases_data"]],
  ["change.image", ["name", "registry", "repository", "tag", "digest"]],
  ["run", ["workspace", "changes"]],
]);

const NEW_RULE = snippetCompletion(
  'rule "#{name}" {\n\tlevel   = "#{block}"\n\ttypes   = ["#{docker_container}"]\n\trequire = #{}\n\tmessage = "#{}"\n}',
  { label: "rule", detail: "block" },
);

const autocomplete: CompletionSource = (context) => {
  const typed = context.matchBefore(/[\w.]+/);
  if (!typed) return null;
  const dot = typed.text.lastIndexOf(".");
  const names = dot < 0 ? ["change", "run"] : (MEMBERS.get(typed.text.slice(0, dot)) ?? []);
  const isLineStart = context.state.doc.lineAt(typed.from).from === typed.from;
  return { from: typed.from + dot + 1, options: isLineStart ? [NEW_RULE] : names.map((label) => ({ label })) };
};

export default function RulesEditor(props: Readonly<{ text: string; onChange(text: string): void }>): ReactNode {
  const [problem, setProblem] = useState<string>();
  const extensions = (): Extension => [
    hcl(),
    EditorState.languageData.of(() => [{ autocomplete }]),
    lintGutter(),
    linter(({ state: { doc } }) => {
      const marks = lintRules({ name: "this policy", text: doc.toString() }).problems.map(
        ({ severity, summary, detail, span }) => {
          const [from, to] = [span?.start ?? 0, span?.end ?? 0].map((offset) => Math.min(offset, doc.length));
          return { from, to, severity, message: `${summary}. ${detail}` };
        },
      );
      setProblem(marks[0] && `Line ${doc.lineAt(marks[0].from).number}: ${marks[0].message}`);
      return marks;
    }),
  ];
  return (
    <>
      <Editor path="Rules" {...props} extensions={extensions} />
      <p aria-live="polite" className="border-t px-3 py-1.5 text-xs text-red empty:border-0 empty:p-0">
        {problem}
      </p>
    </>
  );
}
