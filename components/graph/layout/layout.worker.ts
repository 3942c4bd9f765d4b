import type { Box } from "./layout";

// The layout's code may fail to load, as when the server has just restarted. That is an answer, not a fault of the page.
addEventListener("message", async ({ data }: MessageEvent<readonly Box[]>) => {
  try {
    postMessage((await import("./layout")).layOut(data));
  } catch {
    postMessage("failed");
  }
});
