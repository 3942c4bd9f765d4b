import type { ConnectionOptions } from "node:tls";
import grpc from "@grpc/grpc-js";
import { BlockingCalls } from "./blocking-calls";
import { type Identity, toPem } from "./certificate";
import { type Answer, type Method, type Version, decodeMessage, messageType, route } from "./protocol";

const LARGEST_MESSAGE = 256 << 20;
const asItIs = (bytes: Buffer): Buffer => bytes;

/** gRPC to one plugin. Each end trusts the other's certificate and nothing else. */
export class Channel {
  private readonly client: grpc.Client;
  private readonly socket: ConnectionOptions;
  private blocking?: BlockingCalls;
  private output?: grpc.ClientReadableStream<Buffer>;

  constructor(
    readonly version: Version,
    target: string,
    theirs: Buffer,
    ours: Identity,
  ) {
    const [trusted, key, certificate] = [toPem(theirs), ours.key, ours.certificate].map((pem) => Buffer.from(pem));
    const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(target) ?? [];
    this.socket = {
      ...(target.startsWith("unix:") ? { path: target.slice("unix:".length) } : { host, port: Number(port) }),
      ...{ ca: toPem(theirs), key: ours.key, cert: ours.certificate, servername: "localhost", ALPNProtocols: ["h2"] },
    };
    this.client = new grpc.Client(target, grpc.credentials.createSsl(trusted, key, certificate), {
      "grpc.ssl_target_name_override": "localhost",
      "grpc.default_authority": "localhost",
      "grpc.enable_http_proxy": 0,
      "grpc.enable_channelz": 0,
      // A create must never be sent twice.
      "grpc.enable_retries": 0,
      "grpc.max_receive_message_length": LARGEST_MESSAGE,
      "grpc-node.flow_control_window": 16 << 20,
    });
  }

  private request(path: string, bytes: Uint8Array): Promise<Buffer> {
    return new Promise((resolve, reject) =>
      this.client.makeUnaryRequest(path, asItIs, asItIs, Buffer.from(bytes), (failure, answer) =>
        failure ? reject(failure) : resolve(answer!),
      ),
    );
  }

  async send(method: Method, fields: object): Promise<Buffer> {
    const { path, request } = route(this.version, method);
    return this.request(path, messageType(this.version, request).encode(fields).finish());
  }

  async call(method: Method, fields: object): Promise<Answer> {
    try {
      return decodeMessage(this.version, route(this.version, method).answer, await this.send(method, fields));
    } catch (thrown) {
      const { code, details } = thrown as grpc.ServiceError;
      // The plugin is alive, and has refused this one call.
      if (code !== grpc.status.UNKNOWN && code !== grpc.status.UNIMPLEMENTED) throw thrown;
      const notes = [{ severity: 1, summary: "Plugin error", detail: details, path: null }];
      return { notes, value: null, replace: [], objects: [], isLegacy: false };
    }
  }

  /** Blocks until the answer is there. Undefined if it is not within `seconds`. */
  callNow(method: Method, fields: object, seconds: number, meanwhile: () => void): Answer | undefined {
    const { path, request, answer } = route(this.version, method);
    // The encoder's bytes are a view of a shared buffer, all of which would be copied to the thread.
    const bytes = Uint8Array.from(messageType(this.version, request).encode(fields).finish());
    const reply = (this.blocking ??= new BlockingCalls(this.socket, LARGEST_MESSAGE)).request(
      path,
      bytes,
      seconds,
      meanwhile,
    );
    return reply && decodeMessage(this.version, answer, reply);
  }

  /** Even a refusal shows that the process is running. */
  async ping(): Promise<void> {
    await this.request("/grpc.health.v1.Health/Check", new Uint8Array()).catch(() => {});
  }

  /** Once it serves, a plugin sends what it prints this way, and blocks if no one reads it. */
  onOutput(take: (chunk: Uint8Array) => void): void {
    this.output = this.client
      .makeServerStreamRequest("/plugin.GRPCStdio/StreamStdio", asItIs, asItIs, Buffer.alloc(0))
      .on("data", (bytes) => take(Buffer.from(decodeMessage<{ data: Uint8Array }>(this.version, "Output", bytes).data)))
      .on("error", () => {});
  }

  close(): void {
    this.blocking?.close();
    this.output?.cancel();
    this.client.close();
  }
}
