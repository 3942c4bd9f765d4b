import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type Dockerode from "dockerode";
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

/** The bytes as Docker sends them, or none if the container is gone. */
export async function readLog(docker: DockerClient, id: string, options: LogOptions): Promise<Buffer> {
  const log = await docker.find(
    `read the log of ${id}`,
    async (api) => buffer(await openLog(api, id, options)),
    options.follow ? timeoutSeconds(undefined) : undefined,
  );
  return log ?? Buffer.alloc(0);
}

/** Without a terminal, each piece follows an 8-byte header that ends with its length. */
export function logText(log: Buffer, tty: boolean): string {
  if (tty) return log.toString();
  const pieces = [];
  for (let at = 0; at + 8 <= log.length; at += 8 + log.readUInt32BE(at + 4)) {
    pieces.push(log.subarray(at + 8, at + 8 + log.readUInt32BE(at + 4)));
  }
  return Buffer.concat(pieces).toString();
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
  async read(docker: DockerClient, { name, since = "", until = "", tail, timestamps, follow, details, ...config }) {
    const found = await docker.find(`read container ${name}`, (api) => api.getContainer(name).inspect());
    if (!found)
      failCall("Could not find the container", `Docker has no container ${name}. Correct the name.`, ["name"]);
    const other = stranger(await whoseAt(docker, "docker_container", found.Id));
    if (other) failTaken(`That is a container of ${other}, so its log cannot be read here.`, ["name"]);
    if (!config.logs_list_string_enabled) return { id: found.Id };
    const streams = { stdout: config.show_stdout, stderr: config.show_stderr };
    const range = { since: unixTime(since), until: unixTime(until), tail: tail || "all" };
    const log = await readLog(docker, found.Id, { ...streams, ...range, timestamps, follow, details });
    const lines = logText(log, found.Config.Tty || !config.discard_headers).split(/\r?\n/);
    return { id: found.Id, logs_list_string: lines.at(-1) ? lines : lines.slice(0, -1) };
  },
});
