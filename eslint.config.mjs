import next from "eslint-config-next/core-web-vitals";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** Each folder of lib/ may import only those before it. */
const layers = [
  "collections",
  "network",
  "hcl",
  "values",
  "language",
  "config",
  "secrets",
  "state",
  "engine",
  "providers",
  "compose",
  "review",
  "jobs",
  "evaluation",
  "server",
  "worker",
  "cli",
];
const tests = ["**/*.test.ts", "**/testing.ts", "**/testing/**", "e2e/**"];

const folders = (names) => names.map((name) => `@/lib/${name}/*`);
const noParents = { group: ["../*"], message: "Import from another folder with @/, so that the layer rule sees it." };
const noFrameworks = {
  regex: "^(next|react|react-dom|@prisma/[^/]+)(/|$)",
  message: "Nothing above server/ knows of Next, React or Prisma.",
};
const engineTypesOnly = {
  group: folders(["engine", "providers", "evaluation"]),
  allowTypeImports: true,
  message: "Only the worker and the CLI run the engine; take types alone.",
};
const inChildOnly = {
  group: folders(["evaluation"]),
  message: "evaluation/ runs in a child process. Call it through the Evaluator of jobs/.",
};
const ONE_CLIENT = "Call out through @/lib/network/http, which knows the proxy and the certificate authorities.";
const restrict = (files, ...patterns) => ({
  files,
  ignores: tests,
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns: [noParents, ...patterns] }] },
});

const layerRules = layers.map((layer, index) =>
  restrict(
    [`lib/${layer}/**`],
    {
      group: [...folders(layers.slice(index + 1)), "@/app/*", "@/components/*"],
      message: `${layer}/ may import only the layers above it.`,
    },
    ...(index < layers.indexOf("server") ? [noFrameworks] : []),
    ...(layer === "server" || layer === "jobs" ? [engineTypesOnly] : []),
    ...(layer === "worker" ? [inChildOnly] : []),
  ),
);

export default defineConfig(
  globalIgnores(["dist", ".next", "lib/server/database/generated", "next-env.d.ts", "test-results"]),
  { files: ["app/**", "components/**"], extends: [next] },
  typescript.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }] } },
  { files: ["bin/**"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["{app,components,lib}/**/*.{ts,tsx}"],
    ignores: tests,
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  {
    files: ["{app,lib}/**"],
    ignores: [...tests, "lib/network/**"],
    rules: {
      "no-restricted-globals": ["error", { name: "fetch", message: ONE_CLIENT }],
      "no-restricted-properties": ["error", { object: "globalThis", property: "fetch", message: ONE_CLIENT }],
      "no-restricted-imports": [
        "error",
        { name: "undici", message: ONE_CLIENT },
        ...["node:http", "node:https"].map((name) => ({
          name,
          importNames: ["default", "get", "request"],
          message: ONE_CLIENT,
        })),
      ],
    },
  },
  layerRules,
  restrict(["app/**", "components/**"], engineTypesOnly, {
    group: folders(["worker", "cli"]),
    message: "Pages call the services in server/.",
  }),
);
