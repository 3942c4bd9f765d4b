import { type Cipher, createCipheriv, randomBytes } from "node:crypto";
import { close, fdatasync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { UploadedFile } from "@/lib/config/load/file-kinds";
import type { Bytes } from "@/lib/server/storage/parts";

const BLOCK_BYTES = 16;

/** Left to itself, the system writes a whole spool out at once, and every commit to that disk waits until it has. */
const FLUSH_BYTES = 2 * 2 ** 20;

const spooled = new WeakMap<UploadedFile, Bytes>();

/** A file's content, without reading all of it if it is in a spool. */
export const bytesOf = (file: UploadedFile): Bytes => spooled.get(file) ?? file.content;

/**
 * Holds a large upload's files outside memory while they are checked and stored. They may have secrets, so its file has no
 * name, and is encrypted with a key that only this object has.
 */
export class Spool {
  private readonly key = randomBytes(32);
  private descriptor: number | undefined;
  private isClosed = false;
  private unflushedBytes = 0;
  private flushes = Promise.resolve();
  private failure: unknown;
  length = 0;

  append(chunk: Buffer): void {
    // A write that was awaited would let a sender's small files pile up in memory behind it.
    writeFileSync(this.open(), this.cipherAt(this.length).update(chunk));
    this.length += chunk.length;
    this.unflushedBytes += chunk.length;
    if (this.unflushedBytes >= FLUSH_BYTES) this.flushInBackground();
  }

  /** What has been appended since `start`, as a file whose `content` is read each time that it is asked for. */
  fileFrom(start: number, mode: number, keyedHash?: string): UploadedFile {
    const length = this.length - start;
    const subarray = (from: number, to: number): Buffer => this.read(start + from, Math.min(to, length) - from);
    const file = {
      mode,
      get content() {
        return subarray(0, length);
      },
    };
    spooled.set(file, { length, subarray, keyedHash });
    return file;
  }

  /** Closing deletes the file, which takes too long for the main thread. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.flushes;
    if (this.descriptor !== undefined) await promisify(close)(this.descriptor);
  }

  private flushInBackground(): void {
    const descriptor = this.open();
    this.unflushedBytes = 0;
    this.flushes = this.flushes
      .then(() => (this.isClosed ? undefined : promisify(fdatasync)(descriptor)))
      .catch((error: unknown) => void (this.failure = error));
  }

  private read(position: number, length: number): Buffer {
    const encrypted = Buffer.alloc(length);
    readSync(this.open(), encrypted, 0, length, position);
    return this.cipherAt(position).update(encrypted);
  }

  private open(): number {
    if (this.isClosed) throw new Error("A spool was used after its request had ended.");
    // After a failed flush, a read may give other bytes than were written.
    if (this.failure) throw this.failure;
    if (this.descriptor === undefined) {
      const path = join(tmpdir(), `plandock-spool-${randomBytes(12).toString("hex")}`);
      this.descriptor = openSync(path, "wx+", 0o600);
      unlinkSync(path);
    }
    return this.descriptor;
  }

  /** In counter mode, the same step encrypts and decrypts, from any place. */
  private cipherAt(position: number): Cipher {
    const counter = Buffer.alloc(BLOCK_BYTES);
    counter.writeBigUInt64BE(BigInt(Math.floor(position / BLOCK_BYTES)), 8);
    const cipher = createCipheriv("aes-256-ctr", this.key, counter);
    cipher.update(Buffer.alloc(position % BLOCK_BYTES));
    return cipher;
  }
}

export async function withSpool<Result>(work: (spool: Spool) => Promise<Result>): Promise<Result> {
  const spool = new Spool();
  try {
    return await work(spool);
  } finally {
    await spool.close();
  }
}
