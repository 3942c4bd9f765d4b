const MOST_LINES = 40;
const LONGEST_LINE = 1000;

/** Routine logging, which may hold whole requests and so credentials. */
const ROUTINE = /"@level":"(trace|debug|info)"|\[(TRACE|DEBUG|INFO)\]/;

/** What a plugin printed last, or the start of its panic: the end of one is only other threads' stacks. */
export class LastOutput {
  private lines: string[] = [];
  private hasPanicked = false;
  /** Each stream's unfinished line. */
  private readonly rests: string[] = [];

  /** Gives a function that takes one stream's chunks. `onLine` may claim a line, which is then not kept. */
  reader(onLine?: (line: string) => boolean): (chunk: Uint8Array) => void {
    const decoder = new TextDecoder();
    const stream = this.rests.push("") - 1;
    return (chunk) => {
      const lines = (this.rests[stream] + decoder.decode(chunk, { stream: true })).split("\n");
      this.rests[stream] = lines.pop()!.slice(0, 64 * LONGEST_LINE);
      for (const line of lines) if (!onLine?.(line)) this.add(line);
    };
  }

  private add(line: string): void {
    if (line.trim() === "" || ROUTINE.test(line)) return;
    if (!this.hasPanicked && /^(panic|fatal error): /.test(line))
      [this.lines, this.hasPanicked] = [this.lines.slice(-5), true];
    if (this.lines.length === MOST_LINES && this.hasPanicked) return;
    // A secret is masked by its whole text or its lines, so a line is kept whole or not at all.
    this.lines.push(line.length > LONGEST_LINE ? `(a line of ${line.length} characters)` : line.trimEnd());
    if (this.lines.length > MOST_LINES) this.lines.shift();
  }

  toString(): string {
    this.rests.forEach((rest) => this.add(rest));
    this.rests.fill("");
    return this.lines.join("\n");
  }
}
