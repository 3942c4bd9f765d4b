import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { Collector } from "./collector";

export type Example = Readonly<{ name: string; title: string; description: string }>;

const examplesFolder = (): string => join(settings().home, "examples");

/** The examples that run on Docker, and so not the folder of cloud examples. Each README has a title and then one paragraph. */
export function listExamples(): Example[] {
  return readdirSync(examplesFolder())
    .filter((name) => name !== "cloud")
    .map((name) => {
      const [heading, description] = readFileSync(join(examplesFolder(), name, "README.md"), "utf8").split(
        /\r?\n\r?\n/,
      );
      return { name, title: heading.replace(/^# /, ""), description: description.replaceAll("`", "").trim() };
    });
}

export async function exampleFiles(name: string): Promise<FileSet> {
  if (!listExamples().some((example) => example.name === name)) refuse("not-found", "There is no such example.");
  const folder = join(examplesFolder(), name);
  const collector = new Collector();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    const file = join(entry.parentPath, entry.name);
    await collector.addFile(relative(folder, file), () => [readFileSync(file)]);
  }
  return collector.finish();
}
