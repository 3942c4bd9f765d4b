import { createRequire } from "node:module";

type Libraries = {
  bcryptjs: typeof import("bcryptjs");
  "csv-parse/sync": typeof import("csv-parse/sync");
  "iconv-lite": typeof import("iconv-lite");
  "ipaddr.js": typeof import("ipaddr.js");
  "node:zlib": typeof import("node:zlib");
  pako: typeof import("pako");
  picomatch: typeof import("picomatch");
  re2js: typeof import("re2js");
  ssh2: typeof import("ssh2");
  uuid: typeof import("uuid");
  yaml: typeof import("yaml");
};

const load = createRequire(import.meta.url);

/** Loaded on first use: most configurations need none of these, and together they would double the start-up time. */
export const library = <Name extends keyof Libraries>(name: Name): Libraries[Name] => load(name);
