import { dispatch } from "./dispatch";
import { flush } from "./terminal";

// A reader that leaves early, such as `head`, must not stop an apply half-way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// A worker starts its evaluations through this bundle, whose compiled form saves two fifths of a small one.
if (process.send && process.argv.at(-1) === "evaluation") void import("@/lib/evaluation/main");
else
  void dispatch(process.argv.slice(2)).then((exitCode) => {
    process.exitCode = exitCode;
    flush();
  });
