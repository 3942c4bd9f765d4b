import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtempSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Unanswered } from "@/lib/engine/provider";
import type { Identity } from "./certificate";
import type { Channel } from "./channel";
import { LastOutput } from "./last-output";
import type { Answer, Method, Version } from "./protocol";

export type Launch = Readonly<{
  command: string;
  args: readonly string[];
  /** The whole environment. */
  env: Readonly<Record<string, string | undefined>>;
  cwd?: string;
}>;

export type ProcessOptions = Readonly<{
  source: string;
  /** The plugin must get `handshake` in its environment, and see `socketFolder` at the same path. */
  launch(handshake: Readonly<Record<string, string>>, socketFolder: string): Launch;
  socketRoot?: string;
  /** The longest that any call may take. */
  timeoutSeconds?: number;
}>;

/** In seconds. Providers have their own, shorter timeouts; some databases take hours to make. */
const patience = { silence: 60, function: 30, call: 30 * 60, apply: 12 * 3600 };

/** Leaves a subshell that waits for our end of standard input to close, as it does however we die, and kills the group. */
const GUARDED = `exec 3<&0; (read _ <&3; command -p rm -rf -- "$1"; kill -9 0) >/dev/null 2>&1 & shift; exec "$@" </dev/null 3<&-`;

/** A socket's path has room for about 100 bytes. */
const shortTmpdir = (): string => (tmpdir().length > 60 && process.platform !== "win32" ? "/tmp" : tmpdir());

const HANDSHAKE = /^1\|(\d+)\|(unix|tcp)\|([^|]+)(?:\|(\w+))?(?:\|([^|]*))?/;

/** One running plugin. Once it has crashed or hung, every call fails with an Unanswered that says so. */
export class PluginProcess {
  private readonly output = new LastOutput();
  private readonly readErrors = this.output.reader();
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly folder: string;
  private readonly exited: Promise<unknown>;
  private readonly channel: Promise<Channel>;
  private readonly waiting = new Set<(failure: Unanswered) => void>();
  failure?: Unanswered;
  private isKilled = false;
  private heartbeat?: NodeJS.Timeout;

  constructor(
    private readonly options: ProcessOptions,
    identity: Identity,
  ) {
    this.folder = mkdtempSync(join(options.socketRoot ?? shortTmpdir(), "plugin-"));
    const handshake = {
      TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
      PLUGIN_PROTOCOL_VERSIONS: "6,5",
      PLUGIN_MIN_PORT: "10000",
      PLUGIN_MAX_PORT: "25000",
      PLUGIN_CLIENT_CERT: identity.certificate,
      PLUGIN_UNIX_SOCKET_DIR: this.folder,
      // Older plugins make their socket here.
      TMPDIR: this.folder,
      // Otherwise the SDKs trace every call.
      TF_LOG_SDK: "error",
      TF_LOG_SDK_PROTO: "error",
      TF_LOG_SDK_FRAMEWORK: "error",
      TF_LOG_SDK_HELPER_SCHEMA: "error",
      TF_LOG_SDK_MUX: "error",
    };
    const { command, args, cwd, ...launch } = this.prepare(handshake);
    const env = launch.env as NodeJS.ProcessEnv;
    // On Windows, Node's children die with it.
    this.child =
      process.platform === "win32"
        ? spawn(command, args, { env, cwd })
        : spawn("/bin/sh", ["-c", GUARDED, "plugin", this.folder, command, ...args], { env, cwd, detached: true });
    const { child } = this;
    const drained = new Promise((resolve) => child.once("close", resolve));
    this.exited = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    child.on("error", ({ message }) => this.fail("Plugin did not start", `could not be run: ${message}`));
    child.on("exit", async (code, signal) => {
      this.kill();
      await Promise.race([drained, sleep(1000, undefined, { ref: false })]);
      this.fail("Plugin crashed", signal ? `was killed by ${signal}` : `exited with status ${code}`);
    });
    child.stderr.on("data", this.readErrors);
    this.channel = this.within(this.connect(identity), patience.silence, "did not finish starting in");
    this.channel.catch(() => {});
  }

  /** Until the process runs, nothing else would remove its folder, which may hold part of an upload. */
  private prepare(handshake: Record<string, string>): ReturnType<ProcessOptions["launch"]> {
    try {
      return this.options.launch(handshake, this.folder);
    } catch (thrown) {
      rmSync(this.folder, { recursive: true, force: true });
      throw thrown;
    }
  }

  private async connect(identity: Identity): Promise<Channel> {
    const greeting = new Promise<RegExpExecArray>((resolve) => {
      // Some plugins log to standard output first.
      const claim = (line: string): boolean => HANDSHAKE.test(line) && (resolve(HANDSHAKE.exec(line.trim())!), true);
      this.child.stdout.on("data", this.output.reader(claim));
    });
    // gRPC loads while the plugin starts.
    const [{ Channel }, [, version, network, address, transport, certificate]] = await Promise.all([
      import("./channel"),
      greeting,
    ]);
    if ((version !== "5" && version !== "6") || transport !== "grpc")
      throw this.fail(
        "Incompatible plugin",
        `speaks protocol ${version}, and Plandock 5 and 6. Use another version of it`,
      );
    if (!certificate || (network === "tcp" && !/^(127\.[\d.]+|\[::1\]|localhost):\d+$/.test(address)))
      throw this.fail("Incompatible plugin", "did not offer a local connection with mutual TLS");
    if (this.failure) throw this.failure;
    const target = network === "unix" ? `unix:${address}` : address;
    const channel = new Channel(Number(version) as Version, target, Buffer.from(certificate, "base64"), identity);
    channel.onOutput(this.output.reader());
    const ping = (): unknown =>
      this.within(channel.ping(), patience.silence, "showed no sign of life for").catch(() => {});
    this.heartbeat = setInterval(ping, this.seconds(patience.silence) * 250).unref();
    return channel;
  }

  private seconds(usual: number): number {
    const { timeoutSeconds = usual } = this.options;
    return usual <= patience.silence ? Math.min(usual, timeoutSeconds) : timeoutSeconds;
  }

  /** Settles as the work does, unless the plugin dies or runs out of time first. */
  private within<Result>(work: Promise<Result>, usual: number, complaint: string): Promise<Result> {
    const seconds = this.seconds(usual);
    const timer = setTimeout(
      () => this.fail("Plugin did not respond", `${complaint} ${seconds} s, and was stopped`),
      seconds * 1000,
    );
    const outcome = new Promise<Result>((resolve, reject) => {
      if (this.failure) reject(this.failure);
      this.waiting.add(reject);
      work.then(resolve, reject).finally(() => this.waiting.delete(reject));
    });
    return outcome.finally(() => clearTimeout(timer));
  }

  private fail(summary: string, what: string): Unanswered {
    const log = this.output.toString() || undefined;
    const detail = `The plugin ${this.options.source} ${what}.`;
    this.failure ??= new Unanswered([{ severity: "error", summary, detail, log }]);
    for (const reject of this.waiting) reject(this.failure);
    this.waiting.clear();
    clearInterval(this.heartbeat);
    this.channel.then(
      (channel) => channel.close(),
      () => {},
    );
    this.kill();
    return this.failure;
  }

  /** Only once: later, the group's id could be another's. */
  private kill(): void {
    if (this.isKilled) return;
    this.isKilled = true;
    try {
      if (process.platform === "win32") this.child.kill();
      else if (this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // The plugin's process has gone already.
    }
    void this.exited.then(() => this.removeFolder());
  }

  private removeFolder(): void {
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // The plugin left something that is not ours to remove.
    }
  }

  private async ask<Result>(usual: number, work: (channel: Channel) => Promise<Result>): Promise<Result> {
    const channel = await this.channel;
    const answered = work(channel).catch(async ({ message }: Error) => {
      // If the connection broke because the plugin is dying, its exit and its output say more.
      await sleep(2000, undefined, { ref: false });
      throw this.fail("Plugin did not respond", `broke off a call: ${message}`);
    });
    return this.within(answered, usual, "did not answer a call in");
  }

  call(method: Method, request: object): Promise<Answer> {
    return this.ask(method === "apply" ? patience.apply : patience.call, (channel) => channel.call(method, request));
  }

  /** Resolves, once the plugin has started, to a way of calling it that blocks. */
  async blocking(): Promise<(method: Method, request: object) => Answer> {
    const [channel, seconds] = [await this.channel, this.seconds(patience.function)];
    return (method, request) => {
      if (this.failure) throw this.failure;
      let answer: Answer | undefined;
      try {
        answer = channel.callNow(method, request, seconds, () => this.drainErrors());
      } catch (thrown) {
        this.drainErrors();
        throw this.fail("Plugin did not respond", `broke off a call: ${(thrown as Error).message}`);
      }
      if (answer) return answer;
      throw this.fail("Plugin did not respond", `did not answer a function call in ${seconds} s, and was stopped`);
    };
  }

  /** While a call blocks, Node reads no pipe, and a plugin that logs would wait for ever at a full one. */
  private drainErrors(): void {
    const { fd = -1 } = (this.child.stderr as { _handle?: { fd: number } })._handle ?? {};
    const chunk = Buffer.allocUnsafe(1 << 18);
    try {
      this.readErrors(chunk.subarray(0, readSync(fd, chunk)));
    } catch {
      // There is nothing to read.
    }
  }

  /** The protocol's version as one byte, and the schemas as they came. */
  schemas(): Promise<Uint8Array> {
    return this.ask(patience.call, async (channel) =>
      Buffer.concat([Uint8Array.of(channel.version), await channel.send("schemas", {})]),
    );
  }

  async close(): Promise<void> {
    this.fail("Plugin did not respond", "has been stopped");
    await this.exited;
    for (const stream of this.child.stdio) stream?.destroy();
  }
}
