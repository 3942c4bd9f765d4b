/** Set by SIGINT or SIGTERM, or when the `serve` that forked this process has gone. */
export function shutdownSignal(): AbortSignal {
  const shutdown = new AbortController();
  for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.on(event, () => shutdown.abort());
  // The parent process may have gone while this process was loading.
  if (process.connected === false) shutdown.abort();
  return shutdown.signal;
}
