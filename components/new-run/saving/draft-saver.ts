import { RequestFailure } from "@/components/hooks/requests";

const GAP_MS = 400;
const RETRY_MS = 2000;

export type SaveState = Readonly<
  { kind: "untouched" | "saving" | "saved" | "ended" } | { kind: "failing" | "conflict"; why: string }
>;

type Send = (
  content: string,
  known: Readonly<{ version?: string; overwrites: boolean }>,
) => Promise<{ version: string }>;

/** Sends the latest content, one request at a time: the first change at once, and then again until the server has it. */
export class DraftSaver {
  state: SaveState;
  private wanted: string;
  private overwrites = false;
  private isHeld = false;
  private looping?: Promise<void>;
  private request: Promise<unknown> = Promise.resolve();

  constructor(
    private saved: string,
    private version: string | undefined,
    private readonly send: Send,
    private readonly onState: (state: SaveState) => void,
  ) {
    this.wanted = saved;
    this.state = { kind: version ? "saved" : "untouched" };
  }

  get isUnsaved(): boolean {
    return !this.isHeld && this.wanted !== this.saved;
  }

  save(content = this.wanted): void {
    this.wanted = content;
    if (!this.isUnsaved || this.state.kind === "conflict") return;
    if (this.state.kind !== "failing") this.enter({ kind: "saving" });
    this.looping ??= this.loop();
  }

  /** Ends a conflict in favour of this page. */
  overwrite(): void {
    this.overwrites = true;
    this.enter({ kind: "saving" });
    this.save();
  }

  /** For work that ends the draft, which a late save would bring back. If the work fails, saving goes on. */
  async endWith<Result>(work: (version?: string) => Promise<Result>): Promise<Result> {
    this.isHeld = true;
    try {
      await this.request;
      const result = await work(this.version);
      this.enter({ kind: "ended" });
      return result;
    } catch (error) {
      this.isHeld = false;
      this.save();
      throw error;
    }
  }

  /** Resolves when it has nothing more to send. */
  async settled(): Promise<void> {
    await (this.isUnsaved ? this.looping : this.request);
  }

  private enter(state: SaveState): void {
    this.onState((this.state = state));
  }

  private async loop(): Promise<void> {
    while (this.isUnsaved && this.state.kind !== "conflict") {
      await (this.request = this.attempt());
      await new Promise((resolve) => setTimeout(resolve, this.state.kind === "failing" ? RETRY_MS : GAP_MS));
    }
    this.looping = undefined;
    if (this.wanted === this.saved && this.state.kind === "saving") this.enter({ kind: "saved" });
  }

  private async attempt(): Promise<void> {
    const content = this.wanted;
    try {
      this.version = (await this.send(content, { version: this.version, overwrites: this.overwrites })).version;
      this.saved = content;
      this.overwrites = false;
      this.enter({ kind: content === this.wanted ? "saved" : "saving" });
    } catch (error) {
      // The server may have it all the same, so going back to the last saved content must be sent too.
      this.saved = "";
      const isConflict = error instanceof RequestFailure && error.code === "outdated";
      this.enter({ kind: isConflict ? "conflict" : "failing", why: (error as Error).message });
    }
  }
}
