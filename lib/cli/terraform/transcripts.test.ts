// Each transcript is files (`-- NAME --`) and commands (`$ ARGS`), with what Terraform 1.15.5 printed for each.
// RECORD_WITH=terraform records them again; it needs the real providers, and DOCKER_HOST for the Docker ones.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { enterFolder, plandock, writeFiles } from "@/lib/cli/testing";
import { mirrorTestPlugin } from "@/lib/providers/plugin/testing/build";
import { shellWords } from "./flags";

const folder = join(import.meta.dirname, "transcripts");
const reference = process.env.RECORD_WITH;

function runReference(line) {
  spawnSync(reference, ["init"]);
  const env = { ...process.env, TF_CLI_ARGS: /^(graph|state (list|pull))/.test(line) ? "" : "-no-color" };
  const { status, stdout } = spawnSync(reference, shellWords(line), { encoding: "utf8", env });
  return { code: status, stdout };
}

const sortedKeys = (_, json) => (json?.constructor === Object ? Object.fromEntries(Object.entries(json).sort()) : json);

/** Explanatory sentences are our own, so a plan is compared by its changes and a stream by its sorted messages. */
function comparable(line, stdout) {
  const text = stdout
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "UUID")
    .replace(/"\d{12,19}"/g, '"NUMBER"')
    .replace(/"(@?timestamp)":"[^"]*"/g, '"$1":""');
  if (/^(plan|apply|destroy).* -json/.test(line)) {
    const messages = text.trim().split("\n").slice(1);
    return messages
      .map((message) => JSON.stringify(JSON.parse(message), sortedKeys))
      .sort()
      .join("\n");
  }
  if (/^show -json/.test(line)) {
    // Terraform's prior state already has the new outputs and dependencies; we name relevant attributes only under drift.
    const { prior_state, relevant_attributes, ...compared } = JSON.parse(text);
    const members = Object.entries(compared).sort();
    return members.map(([name, json]) => `${name}: ${JSON.stringify(json, sortedKeys)}`).join("\n");
  }
  if (/^(apply|destroy)/.test(line)) return text.slice(text.search(/^(Apply|Destroy) complete/m)).trimEnd();
  if (!/^plan/.test(line)) return text.trimEnd();
  const isKept = (one) =>
    /^( {2,}\S| [#.<]|[-+]\/[-+] |Plan: |No changes\.|Changes to Outputs:)/.test(one) &&
    !/^ +(\w+ apply "|\d+: |on \S+ line|with |[├│])/.test(one);
  const lines = text.split("\n");
  return lines
    .filter((one, at) => isKept(one) || (/^ *$/.test(one) && /^ {4}/.test(lines[at + 1]) && isKept(lines[at + 1])))
    .join("\n");
}

test.each(readdirSync(folder))(
  "prints what Terraform prints: %s",
  { timeout: reference ? 120_000 : undefined },
  async (name) => {
    const transcript = readFileSync(join(folder, name), "utf8");
    const here = enterFolder();
    const usesPlugin = name.startsWith("plugin");
    for (const [key, value] of Object.entries(usesPlugin ? await mirrorTestPlugin(join(here, "mirror")) : {}))
      vi.stubEnv(key, value);
    let replayed = "";
    for (const section of transcript.split(/^(?=-- \S+ --$|\$ )/m)) {
      const [, path, content] = /^-- (\S+) --\n(.*)/s.exec(section) ?? [];
      if (path) {
        writeFiles({ [path]: content });
        replayed += section;
        continue;
      }
      const line = section.split("\n")[0].slice(2);
      if (usesPlugin && !reference) await plandock("init");
      const { code, stdout } = reference ? runReference(line) : await plandock(line);
      replayed += `$ ${line}\n${comparable(line, stdout)}\n[exit ${code}]\n`;
    }
    if (reference) writeFileSync(join(folder, name), replayed);
    else expect(replayed).toBe(transcript);
  },
);
