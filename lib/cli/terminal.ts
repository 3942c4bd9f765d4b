import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

let isColoured = Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export function turnColourOff(): void {
  isColoured = false;
}

export const hasColour = (): boolean => isColoured;

export const paint = (style: Style, text: string): string =>
  isColoured ? styleText(style, text, { validateStream: false }) : text;

let pending = "";

/** Sends what has been printed. Lines are gathered because an apply prints two for each resource. */
export function flush(): void {
  if (pending) process.stdout.write(pending);
  pending = "";
}

export function write(text: string): void {
  if (!pending) setImmediate(flush);
  pending += text;
  if (pending.length > 65_536) flush();
}

export const print = (line = ""): void => write(`${line}\n`);

export function printError(line: string): void {
  flush();
  process.stderr.write(`${line}\n`);
}

export const columns = (): number => (process.stdout.columns || 78) - 1;

/** Breaks paragraphs at the terminal's width. An indented line, such as a command, is left whole. */
export function wrap(text: string, width = columns()): string {
  const piece = new RegExp(`(.{1,${Math.max(width, 20)}}|\\S+)(?: +|$)`, "g");
  const wrapLine = (line: string): string => (line.startsWith(" ") ? line : line.replace(piece, "$1\n").trimEnd());
  return text.split("\n").map(wrapLine).join("\n");
}

let answers: AsyncIterator<string> | undefined;

/** The next line of standard input, or undefined at its end. A secret is not echoed. */
export async function ask(question: string, description: string, { secret = false } = {}): Promise<string | undefined> {
  const explanation = description && `${description.replace(/^/gm, "  ")}\n\n`;
  write(`${paint("bold", question)}\n${explanation}  ${paint("bold", "Enter a value:")} `);
  flush();
  const { createInterface } = await import("node:readline");
  let answer: string | undefined;
  if (process.stdin.isTTY) {
    // With no output to draw on, an interface in terminal mode shows nothing that is typed.
    const lines = createInterface({ input: process.stdin, terminal: secret });
    answer = (await lines[Symbol.asyncIterator]().next()).value;
    lines.close();
  } else {
    // Piped answers arrive together, so one reader serves every question.
    answers ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    process.stdin.resume();
    answer = (await answers.next()).value;
    // A pipe that stays open must not keep the process alive.
    process.stdin.pause();
  }
  print();
  return answer?.trimEnd();
}
