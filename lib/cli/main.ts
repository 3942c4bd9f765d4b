import { dispatch } from "./dispatch";
import { flush } from "./terminal";

// A reader that leaves early, such as `head`, must not stop an apply half-way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

void dispatch(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
  flush();
});
