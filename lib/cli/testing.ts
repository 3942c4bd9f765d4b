import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { dispatch } from "./dispatch";
import { flush } from "./terminal";
import { shellWords } from "./terraform/flags";

export function writeFiles(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/** Makes a new folder with these files the current one, until the test ends. */
export function enterFolder(files = {}) {
  const [previous, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "plandock-cli-"))];
  process.chdir(folder);
  writeFiles(files);
  onTestFinished(() => {
    process.chdir(previous);
    rmSync(folder, { recursive: true });
    vi.unstubAllEnvs();
  });
  return folder;
}

/** Runs a command line in this process. */
export async function plandock(line) {
  const printed = { stdout: "", stderr: "" };
  const spies = Object.keys(printed).map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((text) => Boolean((printed[stream] += text))),
  );
  try {
    const code = await dispatch(shellWords(line));
    flush();
    return { code, ...printed };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

export const stateFile = (path = "terraform.tfstate") => JSON.parse(readFileSync(path, "utf8"));
