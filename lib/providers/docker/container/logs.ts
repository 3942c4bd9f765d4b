import type { Readable } from "node:stream";
import type Dockerode from "dockerode";
import type { CallContext } from "@/lib/engine/provider";
import { describeLimit, limitOf } from "@/lib/hcl/limits";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { failTaken } from "@/lib/providers/docker/ownership/claims";
import { whoseAt } from "@/lib/providers/docker/ownership/locate";
import { stranger } from "@/lib/providers/docker/ownership/whose";
import { off, on, text, timeoutSeconds } from "@/lib/providers/docker/shared";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { computed, optionalComputed, required } from "@/lib/providers/sdk/fields";
import { defineDataSource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

type LogOptions = Readonly<Record<string, string | number | boolean>>;

/** dockerode's own call would parse a log that happens to be JSON. */
export function openLog(api: Dockerode, id: string, options: LogOptions): Promise<Readable> {
  const call = { path: `/containers/${id}/logs?`, method: "GET", isStream: true, statusCodes: { 200: true }, options };
  return new Promise((resolve, reject) =>
    api.modem.dial(call, (cause, stream) => (cause ? reject(cause) : resolve(stream as Readable))),
  );
}

/** `isCut` if the log was past the limit, so that `text` is only its last whole lines. */
export type Log = Readonly<{ text: string; isCut: boolean }>;

const HEADER_BYTES = 8;

/** Without a terminal, each piece follows a header that ends with its length. */
async function* withoutHeaders(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [rest, awaited]: [Buffer, number] = [Buffer.alloc(0), 0];
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    const pieces = [];
    while (rest.length >= (awaited > 0 ? 1 : HEADER_BYTES)) {
      if (awaited === 0) [awaited, rest] = [rest.readUInt32BE(4), rest.subarray(HEADER_BYTES)];
      const piece = rest.subarray(0, awaited);
      [awaited, rest] = [awaited - piece.length, rest.subarray(piece.length)];
      pieces.push(piece);
    }
    yield Buffer.concat(pieces);
  }
}

/** Reads a log to its end, and never holds much more than the limit of it. */
export async function collectLog(stream: AsyncIterable<Buffer>, tty: boolean): Promise<Log> {
  const most = limitOf("log");
  let [pieces, bytes]: [Buffer[], number] = [[], 0];
  // One byte more shows whether the limit falls at the start of a line.
  const end = (): Buffer => Buffer.concat(pieces).subarray(-most - 1);
  for await (const piece of tty ? stream : withoutHeaders(stream)) {
    pieces.push(piece);
    if ((bytes += piece.length) > 2 * most) [pieces, bytes] = [[end()], most + 1];
  }
  // A part of a line could start inside a secret, which no scrubber would then find.
  return bytes > most
    ? { text: String(end()).replace(/^[^\n]*\n?/, ""), isCut: true }
    : { text: String(end()), isCut: false };
}

/** Empty if the container is gone. */
export async function readLog(docker: DockerClient, id: string, options: LogOptions, tty: boolean): Promise<Log> {
  const log = await docker.find(
    `read the log of ${id}`,
    async (api) => collectLog(await openLog(api, id, options), tty),
    options.follow ? timeoutSeconds(undefined) : undefined,
  );
  return log ?? { text: "", isCut: false };
}

/** The text of a log that is to be a value. */
export function warnIfCut({ text, isCut }: Log, container: string, context: CallContext): string {
  const detail = `Container ${container} printed more than can be kept, so the value has only its last lines. ${describeLimit("log")}`;
  if (isCut) context.warn({ summary: "The log was cut", detail });
  return text;
}

/** Docker takes seconds since 1970; a configuration may also give a date, or how long ago. */
function unixTime(time: string): string {
  if (/^[\d.]*$/.test(time)) return time;
  const ago = parseDuration(time) / 1e6;
  const milliseconds = Number.isNaN(ago) ? Date.parse(time) : Date.now() - ago;
  if (Number.isNaN(milliseconds))
    failCall("Invalid time", 'since and until take a date, a Unix time or a duration such as "10m".');
  return (milliseconds / 1000).toFixed(3);
}

export const logsDataSource = defineDataSource({
  schema: {
    id: optionalComputed(t.string),
    name: required(t.string),
    show_stdout: on,
    show_stderr: on,
    since: text,
    until: text,
    tail: text,
    timestamps: off,
    follow: off,
    details: off,
    discard_headers: on,
    logs_list_string_enabled: on,
    logs_list_string: { ...computed(t.list(t.string)), concealed: true },
  },
  async read(
    docker: DockerClient,
    { name, since = "", until = "", tail, timestamps, follow, details, ...config },
    context,
  ) {
    const found = await docker.find(`read container ${name}`, (api) => api.getContainer(name).inspect());
    if (!found)
      failCall("Could not find the container", `Docker has no container ${name}. Correct the name.`, ["name"]);
    const other = stranger(await whoseAt(docker, "docker_container", found.Id));
    if (other) failTaken(`That is a container of ${other}, so its log cannot be read here.`, ["name"]);
    if (!config.logs_list_string_enabled) return { id: found.Id };
    const streams = { stdout: config.show_stdout, stderr: config.show_stderr };
    const range = { since: unixTime(since), until: unixTime(until), tail: tail || "all" };
    const options = { ...streams, ...range, timestamps, follow, details };
    const log = await readLog(docker, found.Id, options, found.Config.Tty || !config.discard_headers);
    const lines = warnIfCut(log, name, context).split(/\r?\n/);
    return { id: found.Id, logs_list_string: lines.at(-1) ? lines : lines.slice(0, -1) };
  },
});
