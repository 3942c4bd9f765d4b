// CodeMirror's side of what lib/config/editing/ works out.
import { type Completion, type CompletionSource, snippetCompletion, startCompletion } from "@codemirror/autocomplete";
import { type Diagnostic as Mark, linter, lintGutter } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { suggest, type Suggestion } from "@/lib/config/editing/completions";
import { findProblems } from "@/lib/config/editing/problems";
import type { Scope } from "@/lib/config/editing/scope";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { formatMasked, parsable } from "./masked-text";

const LINT_DELAY_MS = 350;

export type Problem = Mark & Readonly<{ line: number }>;

/** Has the file checked again though it has not changed, as when the schemas arrive. */
export const recheck = StateEffect.define<null>();

const HEADERS = new Map(
  Object.entries({
    resource: ' "#{}" "#{name}"',
    data: ' "#{}" "#{name}"',
    provider: ' "#{}"',
    provisioner: ' "#{local-exec}"',
    ...Object.fromEntries(["variable", "output", "module", "check"].map((type) => [type, ' "#{name}"'])),
  }),
);

/** `isAlone` says that nothing follows on the line, so that a whole argument or block can be written. */
function completionOf({ label, kind, detail, required }: Suggestion, isAlone: boolean): Completion {
  const completion = {
    label,
    detail: [detail, required && "required"].filter(Boolean).join(", ") || (kind === "block" ? kind : undefined),
    boost: required ? 2 : kind === "function" ? -1 : 0,
  };
  if (kind === "function") return snippetCompletion(`${label}(#{})`, completion);
  if (!isAlone || (kind !== "block" && kind !== "argument")) return completion;
  if (kind === "argument") return { ...completion, apply: `${label} = ` };
  const block = snippetCompletion(`${label}${HEADERS.get(label) ?? ""} {\n\t#{}\n}`, completion);
  const write = block.apply as Exclude<Completion["apply"], string | undefined>;
  return {
    ...block,
    apply(view, ...place) {
      write(view, ...place);
      if (HEADERS.get(label)?.includes("#{}")) startCompletion(view);
    },
  };
}

/** False if the text does not parse. The cursor stays on its line. */
export function formatIn(view: EditorView, path: string): boolean {
  const { doc, selection } = view.state;
  const insert = unlessInvalid(() => formatMasked(path, doc.toString()));
  if (insert === undefined || insert === doc.toString()) return insert !== undefined;
  const formatted = view.state.toText(insert);
  const anchor = formatted.line(Math.min(doc.lineAt(selection.main.head).number, formatted.lines)).to;
  view.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor }, scrollIntoView: true });
  return true;
}

type Wiring = Readonly<{
  scopeOf(text: string): Scope;
  onProblems(problems: readonly Problem[]): void;
  format(): void;
}>;

export function assistance({ scopeOf, onProblems, format }: Wiring): Extension {
  const autocomplete: CompletionSource = (context) => {
    const { state, pos, explicit } = context;
    const text = state.doc.toString();
    const scope = scopeOf(text);
    if (!isConfiguration(scope.path) || scope.path.endsWith(".json")) return null;
    const found = explicit || context.matchBefore(/[\w."-]/) ? suggest(text, pos, scope) : undefined;
    // A quote that closes a string starts nothing.
    if (!found || (!explicit && text[pos - 1] === '"' && found.options[0]?.kind !== "type")) return null;
    const isAlone = !text.slice(pos, state.doc.lineAt(pos).to).trim();
    return { from: found.from, options: found.options.map((one) => completionOf(one, isAlone)), validFor: /^[\w-]*$/ };
  };

  function check({ state: { doc } }: EditorView): Problem[] {
    const text = parsable(doc.toString());
    const problems = findProblems(text, scopeOf(text)).map(({ severity, summary, detail, span }) => {
      const [from, to] = [span?.start ?? 0, span?.end ?? 0].map((offset) => Math.min(offset, doc.length));
      return { from, to, severity, message: `${summary}. ${detail}`, line: doc.lineAt(from).number };
    });
    onProblems(problems.toSorted((one, other) => one.from - other.from));
    return problems;
  }

  return [
    EditorState.languageData.of(() => [{ autocomplete }]),
    linter(check, {
      delay: LINT_DELAY_MS,
      needsRefresh: ({ transactions }) => transactions.some(({ effects }) => effects.some((one) => one.is(recheck))),
    }),
    lintGutter(),
    keymap.of([{ key: "Shift-Alt-f", run: () => (format(), true) }]),
  ];
}
