"use client";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { getChunks, unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { hcl } from "codemirror-lang-hcl";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import type { Line } from "@/components/review/use-place";
import { isConfiguration, isVariableFile } from "@/lib/config/load/file-kinds";

type Props = Readonly<{
  path: string;
  /** Read once for each path. */ text: string;
  /** An earlier text, whose differences are shown. */ original?: string;
  mark?: Line;
  onChange?(text: string): void;
  /** Called once for each path. */ extensions?(): Extension;
}>;

const tint = (color: string, percent: number): string =>
  `color-mix(in srgb, var(--color-${color}) ${percent}%, transparent)`;

const look = [
  EditorView.theme({
    "&": { height: "100%", fontSize: "12.5px", backgroundColor: "var(--color-surface)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.6" },
    ".cm-gutters": { backgroundColor: "var(--color-surface)", color: "var(--color-muted)", border: "none" },
    ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
    ".cm-cursor": { borderLeftColor: "var(--color-ink)" },
    ".cm-selectionBackground": { background: `${tint("accent", 25)} !important` },
    ".cm-panels, .cm-tooltip": { backgroundColor: "var(--color-subtle)", color: "var(--color-ink)" },
    ".cm-tooltip": { border: "1px solid var(--color-edge)", borderRadius: "4px", maxWidth: "min(32rem, 90vw)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
      backgroundColor: "var(--color-accent)",
      color: "var(--color-surface)",
    },
    ".cm-completionIcon": { display: "none" },
    ".cm-line.marked": { backgroundColor: tint("accent", 10), boxShadow: "inset 3px 0 var(--color-accent)" },
    "&.cm-merge-b .cm-changedLine": { backgroundColor: tint("green", 9) },
    "&.cm-merge-b .cm-deletedChunk": { backgroundColor: tint("red", 9) },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.definitionKeyword, tags.typeName], color: "var(--color-violet)" },
      { tag: tags.string, color: "var(--color-green)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--color-amber)" },
      { tag: tags.function(tags.variableName), color: "var(--color-blue)" },
      { tag: tags.comment, color: "var(--color-muted)", fontStyle: "italic" },
    ]),
  ),
];

const marking = new Compartment();

export default function Editor({ path, text, original, mark, onChange, extensions: extra }: Props): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const reportChange = useEffectEvent((changed: string) => onChange?.(changed));
  const create = useEffectEvent((parent: HTMLElement) => {
    const extensions: Extension[] = [
      basicSetup,
      look,
      extra?.() ?? [],
      marking.of([]),
      original === undefined
        ? []
        : unifiedMergeView({ original, mergeControls: false, syntaxHighlightDeletions: false }),
      isConfiguration(path) || isVariableFile(path) ? hcl() : [],
      EditorState.readOnly.of(!onChange),
      EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && reportChange(state.doc.toString())),
    ];
    const state = EditorState.create({ doc: text, extensions });
    const firstChange = Math.min(getChunks(state)?.chunks[0]?.fromB ?? 0, state.doc.length);
    // CodeMirror scrolls the page too, which on a phone would hide where the files come from.
    const scrollTo = firstChange > 0 ? EditorView.scrollIntoView(firstChange, { y: "center" }) : undefined;
    return new EditorView({ parent, state, scrollTo });
  });

  useEffect(() => {
    const created = (view.current = create(holder.current as HTMLElement));
    return () => created.destroy();
  }, [path]);

  const line = mark?.file === path ? mark.line : undefined;
  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    if (!line || line > editor.state.doc.lines) return editor.dispatch({ effects: marking.reconfigure([]) });
    const { from } = editor.state.doc.line(line);
    const marked = EditorView.decorations.compute(["doc"], ({ doc }) =>
      Decoration.set(line <= doc.lines ? Decoration.line({ class: "marked" }).range(doc.line(line).from) : []),
    );
    editor.dispatch({
      selection: { anchor: from },
      effects: [marking.reconfigure(marked), EditorView.scrollIntoView(from, { y: "center" })],
    });
  }, [path, line]);

  return <div ref={holder} className="min-h-0 flex-1" />;
}
