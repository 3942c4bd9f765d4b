import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { authorizeRequest } from "@/app/api/respond";
import { listEvents } from "@/lib/server/runs/events";
import { hasEnded } from "@/lib/server/runs/status";

const POLL_MS = 250;
const POLLS_PER_CHECK = 8;

async function* messages(request: Request, runId: string, after: number): AsyncGenerator<string> {
  while (!request.signal.aborted) {
    // Also keeps a proxy from closing a quiet stream.
    yield ": open\n\n";
    // A stream must not outlive its reader's session or role.
    const grant = await authorizeRequest(request, "run.read", { runId }).catch(() => undefined);
    if (!grant) return;
    for (let poll = 0; poll < POLLS_PER_CHECK; poll++) {
      const events = await listEvents(grant, after);
      after = events.at(-1)?.id ?? after;
      if (events.length > 0)
        yield events.map((event) => `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`).join("");
      if (hasEnded(grant.run)) return yield "event: end\ndata: {}\n\n";
      await sleep(POLL_MS);
    }
  }
}

export function eventStream(request: Request, runId: string, after: number): Response {
  const from = Math.max(after, Number(request.headers.get("last-event-id")) || 0);
  const body = Readable.toWeb(Readable.from(messages(request, runId, from), { objectMode: false, highWaterMark: 0 }));
  return new Response(body as ReadableStream, {
    headers: { "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" },
  });
}
