import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

export const recorded = (name) => readFileSync(`e2e/imports/recorded/${name}`);

export const configuration = (name) =>
  Object.fromEntries(
    readdirSync(`e2e/imports/${name}`, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(`e2e/imports/${name}`, path), readFileSync(path, "utf8")]),
  );
