// Carries messages between the worker and an evaluation. Node's own IPC would copy an upload once to send it, and twice
// to receive it. Here bytes are written from where they lie, after their message, and read into where they stay.
import type { Duplex } from "node:stream";
import { DefaultDeserializer, DefaultSerializer } from "node:v8";
import { foldRepeats, unfoldRepeats } from "@/lib/collections/repeats";

/** The evaluation's end of the channel. */
export const CHANNEL_FD = 4;

type Channel = Readonly<{ post(message: unknown): void; on(listener: (message: unknown) => void): void }>;

class Writer extends DefaultSerializer {
  readonly attached: Uint8Array[] = [];

  _writeHostObject(bytes: unknown): void {
    if (!(bytes instanceof Uint8Array)) throw new TypeError("Only plain data and bytes can be sent.");
    this.writeUint32(bytes.length);
    this.attached.push(bytes);
  }
}

class Reader extends DefaultDeserializer {
  constructor(
    message: Buffer,
    private attached: Buffer,
  ) {
    super(message);
  }

  _readHostObject(): Buffer {
    const bytes = this.attached.subarray(0, this.readUint32());
    this.attached = this.attached.subarray(bytes.length);
    return bytes;
  }
}

/** The lengths of the message and of its bytes, and then those two. */
function framed(message: unknown): Uint8Array[] {
  const writer = new Writer();
  writer.writeHeader();
  writer.writeValue(foldRepeats(message));
  const [body, { attached }] = [writer.releaseBuffer(), writer];
  const lengths = Uint32Array.of(
    body.length,
    attached.reduce((sum, { length }) => sum + length, 0),
  );
  return [new Uint8Array(lengths.buffer), body, ...attached];
}

/** Yields each buffer that is to be filled next. */
function* receiveOne(listener: (message: unknown) => void): Generator<Buffer, void> {
  const lengths = new Uint32Array(2);
  yield Buffer.from(lengths.buffer);
  const [body, attached] = Array.from(lengths, (length) => Buffer.allocUnsafe(length));
  yield* [body, attached];
  const reader = new Reader(body, attached);
  reader.readHeader();
  listener(unfoldRepeats(reader.readValue()));
}

function* receiveAll(listener: (message: unknown) => void): Generator<Buffer, never> {
  for (;;) yield* receiveOne(listener);
}

/** Bytes arrive as Buffers, and must not be changed once they are posted. */
export const channelOver = (socket: Duplex): Channel => ({
  post(message) {
    const pieces = framed(message);
    socket.cork();
    for (const piece of pieces) socket.write(piece);
    socket.uncork();
  },
  on(listener) {
    const buffers = receiveAll(listener);
    let room = buffers.next().value;
    socket.on("data", (chunk: Buffer) => {
      for (let start = 0; start < chunk.length;) {
        const copied = chunk.copy(room, 0, start);
        start += copied;
        room = room.subarray(copied);
        while (room.length === 0) room = buffers.next().value;
      }
    });
  },
});
