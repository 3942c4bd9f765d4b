import { paint } from "@/lib/cli/terminal";
import type { Diff, Mark } from "./diff";

/** Where and how a diff is drawn. State has no column for marks. */
export type Layout = Readonly<{ depth: number; hasMarks: boolean; showsUnchanged: boolean; hidesNull?: boolean }>;

const symbols = { create: ["green", "+"], delete: ["red", "-"], update: ["yellow", "~"] } as const;

export const symbol = (mark: Mark): string => (mark === "same" ? " " : paint(symbols[mark][0], symbols[mark][1]));

/** By depth. They are made after the command has chosen its colours. */
const margins: Partial<Record<Mark | "unmarked", string>>[] = [];

/** A new line, up to where its text starts. */
export const margin = ({ depth, hasMarks }: Layout, mark: Mark = "same"): string =>
  ((margins[depth] ??= {})[hasMarks ? mark : "unmarked"] ??=
    `\n${"    ".repeat(depth)}${hasMarks ? `  ${symbol(mark)} ` : ""}`);

export const deeper = ({ depth, hasMarks, showsUnchanged }: Layout, hidesNull: boolean): Layout => ({
  depth: depth + 1,
  hasMarks,
  showsUnchanged,
  hidesNull,
});

export const arrow = (): string => ` ${paint("yellow", "->")} `;
export const forcesNote = ({ forces }: Diff): string => (forces ? paint("red", " # forces replacement") : "");
export const nullNote = ({ mark }: Diff, { hidesNull }: Layout): string =>
  mark === "delete" && !hidesNull ? ` ${paint("gray", "-> null")}` : "";
