/** Set by SIGINT or SIGTERM, or when the `serve` that forked this process has gone. */
export function shutdownSignal(): AbortSignal {
  const shutdown = new AbortController();
  for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.on(event, () => shutdown.abort());
  return shutdown.signal;
}
