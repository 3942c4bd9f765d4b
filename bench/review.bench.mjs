// Times `plandock review` beside the `plan` that it explains, after an edit that changes nearly everything. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const sizes = process.argv.length > 2 ? process.argv.slice(2) : ["1000", "10000"];

console.log("| instances | with a cause | plan | review |\n| --- | --- | --- | --- |");
for (const size of sizes) {
  const cwd = mkdtempSync(join(tmpdir(), "plandock-bench-"));
  function run(script, ...words) {
    const start = performance.now();
    const output = execFileSync(process.execPath, [join(import.meta.dirname, script), ...words], {
      cwd,
      maxBuffer: 2 ** 30,
    });
    return { output, time: `${((performance.now() - start) / 1000).toFixed(1)} s` };
  }
  const plandock = (...words) => run("../bin/plandock.js", ...words);

  run("workload.mjs", "language", size, cwd);
  plandock("apply", "-auto-approve");
  const main = join(cwd, "main.tf");
  writeFileSync(main, readFileSync(main, "utf8").replace('"platform"', '"payments"'));
  const [plan, review] = [plandock("plan", "-out=saved.plan"), plandock("review", "-json", "saved.plan")];
  console.log(
    `| ${[size, Object.keys(JSON.parse(review.output).causes).length, plan.time, review.time].join(" | ")} |`,
  );
  rmSync(cwd, { recursive: true });
}
