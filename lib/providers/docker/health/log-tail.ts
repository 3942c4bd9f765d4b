// Reads the end of a container's log in bounded memory, however much it prints and however long a line is.
import { stripVTControlCharacters } from "node:util";
import type { ContainerInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { openLog } from "@/lib/providers/docker/container/logs";
import { type ExcerptScrubber, withoutEnd, withoutStart } from "@/lib/secrets/scrubber";

const ANSWER_SECONDS = 20;
const HEADER_BYTES = 8;
/** Docker stores a longer line as several entries, and `tail` counts those. */
const ENTRY_LENGTH = 16_384;

/** A container that has a terminal has no times: nothing would tell them from the text of a long line. */
export type LogLine = Readonly<{ at?: string; text: string }>;

export type LogLimits = Readonly<{ entries: number; characters: number }>;

export type LogTail = Readonly<{
  lines: readonly LogLine[];
  /** There may be earlier lines. */
  isCut: boolean;
  /** If the limit on characters was reached, about how many entries fitted. */
  fitted?: number;
}>;

type Piece = LogLine & Readonly<{ stream: number }>;

/** Each frame has a header with its stream and its length, then a time, a space and the text. */
async function* frames(chunks: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= HEADER_BYTES && rest.length >= HEADER_BYTES + rest.readUInt32BE(4)) {
      const end = HEADER_BYTES + rest.readUInt32BE(4);
      const frame = rest.toString("utf8", HEADER_BYTES, end);
      const [stamp = "", at] = /^(\d{4}-\S+) /.exec(frame) ?? [];
      yield { stream: rest[0], at, text: frame.slice(stamp.length) };
      rest = rest.subarray(end);
    }
  }
}

async function* terminal(chunks: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  const decoder = new TextDecoder();
  for await (const chunk of chunks)
    for (const text of decoder.decode(chunk, { stream: true }).split(/(?<=\n)/)) yield { stream: 1, text };
}

/** Joins the pieces of each line, though the other stream may have printed between them. */
function joinLines(pieces: readonly Piece[]): Piece[] {
  const lines: { stream: number; at?: string; text: string }[] = [];
  const unfinished = new Map<number, (typeof lines)[number]>();
  for (const { stream, at, text: whole } of pieces) {
    for (const text of whole.split(/(?<=\n)/)) {
      if (!unfinished.has(stream)) unfinished.set(stream, lines[lines.push({ stream, at, text: "" }) - 1]);
      unfinished.get(stream)!.text += text;
      if (text.endsWith("\n")) unfinished.delete(stream);
    }
  }
  return lines;
}

/** Each stream is scrubbed as one text, so that a secret of several lines is found. Colours go first, as they could split one. */
function scrubLines(lines: readonly Piece[], scrub: ExcerptScrubber, isCut: boolean): string[] {
  const scrubbed = new Map<number, Iterator<string, undefined>>();
  for (const stream of new Set(lines.map((line) => line.stream))) {
    const texts = lines
      .filter((line) => line.stream === stream)
      .map(({ text }) => stripVTControlCharacters(text.replace(/\r?\n$/, "")) + (text.endsWith("\n") ? "\n" : ""));
    scrubbed.set(stream, scrub(texts.join(""), { start: isCut, end: true }).split("\n").values());
  }
  return lines.map(({ stream }) => scrubbed.get(stream)!.next().value ?? "");
}

/** `chunks` are Docker's answer to a request for `entries`. */
export async function tailOf(
  chunks: AsyncIterable<Buffer>,
  hasTerminal: boolean,
  { entries, characters }: LogLimits,
  scrub: ExcerptScrubber,
): Promise<LogTail> {
  const pieces: Piece[] = [];
  let [length, hasOverflowed] = [0, false];
  for await (const piece of hasTerminal ? terminal(chunks) : frames(chunks)) {
    pieces.push(piece);
    for (length += piece.text.length; length > characters; hasOverflowed = true) length -= pieces.shift()!.text.length;
  }
  const joined = joinLines(pieces);
  const mostEntries = joined.length + Math.floor(length / ENTRY_LENGTH);
  const isCut = hasOverflowed || mostEntries >= entries;
  const lines = scrubLines(joined, scrub, isCut).map((scrubbed, index): LogLine => {
    const { at, text: raw } = joined[index];
    const text = !raw.endsWith("\n") && Buffer.byteLength(raw) >= ENTRY_LENGTH ? withoutEnd(scrubbed) : scrubbed;
    return { at, text: isCut && index === 0 ? withoutStart(text) : text };
  });
  return { lines, isCut, fitted: hasOverflowed ? mostEntries : undefined };
}

/** Undefined if the container is gone. */
export function readLogTail(
  docker: DockerClient,
  { Id, Config }: ContainerInspectInfo,
  limits: LogLimits,
  scrub: ExcerptScrubber,
): Promise<LogTail | undefined> {
  const options = { stdout: true, stderr: true, timestamps: !Config.Tty, tail: limits.entries };
  return docker.find(
    "read the container's log",
    async (api) => tailOf(await openLog(api, Id, options), Config.Tty, limits, scrub),
    ANSWER_SECONDS,
  );
}
