import { dispatch } from "./dispatch";
import { flush } from "./terminal";

// A reader that leaves early, such as `head`, must not stop an apply half-way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await dispatch(process.argv.slice(2));
flush();
