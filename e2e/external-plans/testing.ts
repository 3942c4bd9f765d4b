import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

export const recorded = (name) => readFileSync(`e2e/external-plans/recorded/${name}`);

export const configuration = (name) =>
  Object.fromEntries(
    readdirSync(`e2e/external-plans/${name}`, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(`e2e/external-plans/${name}`, path), readFileSync(path, "utf8")]),
  );
