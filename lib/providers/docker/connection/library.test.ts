import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";

/** Runs in a process of its own, where no other test has loaded anything. */
function heavyPackagesAfter(contents) {
  const { outputFiles } = buildSync({
    stdin: { contents: `${contents}; console.log(Object.keys(require.cache).join())`, resolveDir: import.meta.dirname },
    bundle: true,
    packages: "external",
    platform: "node",
    define: { "import.meta.url": JSON.stringify(join(import.meta.dirname, "library.ts")) },
    write: false,
  });
  const loaded = execFileSync(process.execPath, { input: outputFiles[0].text, encoding: "utf8" });
  return ["@grpc/grpc-js", "ssh2", "tar-stream"].filter((name) => loaded.includes(join("node_modules", name, "/")));
}

test("dockerode alone loads gRPC, SSH and tar, so the patch is still needed", () =>
  expect(heavyPackagesAfter('require("dockerode")')).toEqual(["@grpc/grpc-js", "ssh2", "tar-stream"]));

test("dockerode is loaded without them", () =>
  expect(heavyPackagesAfter('require("./library").dockerode()')).toEqual([]));
