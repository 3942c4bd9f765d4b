// Expressions are evaluated without waiting, and may call a plugin's function. So a second thread makes that call,
// while the first one blocks.
import type { ClientHttp2Session } from "node:http2";
import type { ConnectionOptions } from "node:tls";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";

type Setup = Readonly<{ port: MessagePort; answered: Int32Array; socket: ConnectionOptions; largest: number }>;
type Reply = Readonly<{ bytes?: Uint8Array; failure?: string }>;

const SLICE_MS = 5;

/** The thread's whole program, which is run from its text and so can import nothing. A gRPC call is one HTTP/2 request. */
function relay(): void {
  const { port, answered, socket, largest }: Setup = process.getBuiltinModule("node:worker_threads").workerData;
  let session: ClientHttp2Session | undefined;
  port.on("message", ({ path, bytes }: { path: string; bytes: Uint8Array }) => {
    const createConnection = () => process.getBuiltinModule("node:tls").connect(socket);
    if (!session || session.closed || session.destroyed)
      session = process
        .getBuiltinModule("node:http2")
        .connect("https://localhost", { createConnection })
        .on("error", () => {});
    const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
    const chunks: Buffer[] = [];
    let [size, status, failure] = [0, "", "the connection ended"];
    for (const event of ["response", "trailers"])
      stream.on(event, (headers) => ([status, failure] = [headers["grpc-status"], headers["grpc-message"] || failure]));
    stream.on("data", (chunk: Buffer) =>
      (size += chunk.length) > largest ? stream.destroy(new Error("the answer is too large")) : chunks.push(chunk),
    );
    stream.on("error", ({ message }) => ([status, failure] = ["", message]));
    stream.on("close", () => {
      port.postMessage(status === "0" ? { bytes: Buffer.concat(chunks).subarray(5) } : { failure });
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    });
    const frame = Buffer.concat([Buffer.alloc(5), bytes]);
    frame.writeUInt32BE(bytes.length, 1);
    stream.end(frame);
  });
}

export class BlockingCalls {
  readonly #port: MessagePort;
  readonly #thread: Worker;
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));

  constructor(socket: ConnectionOptions, largest: number) {
    const { port1, port2: port } = new MessageChannel();
    const workerData: Setup = { port, answered: this.#answered, socket, largest };
    this.#port = port1;
    this.#thread = new Worker(`(${relay})()`, { eval: true, execArgv: [], workerData, transferList: [port] });
    this.#thread.on("error", () => {}).unref();
  }

  /** Calls `meanwhile` as it waits. Undefined if time runs out, after which no other call may be made. */
  request(path: string, bytes: Uint8Array, seconds: number, meanwhile: () => void): Uint8Array | undefined {
    const deadline = performance.now() + seconds * 1000;
    Atomics.store(this.#answered, 0, 0);
    this.#port.postMessage({ path, bytes });
    // A wake-up may be the last call's, so only the flag tells.
    while (Atomics.wait(this.#answered, 0, 0, SLICE_MS) !== "not-equal") {
      if (Atomics.load(this.#answered, 0)) break;
      if (performance.now() > deadline) return undefined;
      meanwhile();
    }
    const { bytes: answer, failure }: Reply = receiveMessageOnPort(this.#port)!.message;
    if (!answer) throw new Error(failure);
    return answer;
  }

  close(): void {
    this.#port.close();
    void this.#thread.terminate();
  }
}
