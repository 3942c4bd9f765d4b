import { afterEach, expect, test, vi } from "vitest";
import { settings } from "./settings";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["DATABASE_URL", "mysql://user:hunter2@host/db", "DATABASE_URL must look like postgresql://"],
  ["PLANDOCK_KEY", "hunter2", "PLANDOCK_KEY must have at least 32 characters"],
  ["PLANDOCK_URL", "example.com", "PLANDOCK_URL must be an address"],
  ["PLANDOCK_URL", "https://example.com/plandock", "PLANDOCK_URL must have no path"],
  ["PLANDOCK_LOG_LEVEL", "loud", "PLANDOCK_LOG_LEVEL must be debug, info, warn or error."],
  ["PLANDOCK_TRUSTED_PROXIES", "10.0.0.0/8, nginx", "PLANDOCK_TRUSTED_PROXIES must list ranges"],
  ["PLANDOCK_SMTP_HOST", "smtp://me:hunter2@mail", "PLANDOCK_SMTP_HOST must be a name or an IP address"],
  ["PLANDOCK_SMTP_PASSWORD", "hunter2", "Email needs both PLANDOCK_SMTP_HOST and PLANDOCK_SMTP_FROM."],
  ["PLANDOCK_WORKER_RUNS", "0", "PLANDOCK_WORKER_RUNS must be a whole number from 1"],
  ["PLANDOCK_MAX_MEMORY_MB", "2GB", "PLANDOCK_MAX_MEMORY_MB must be a whole number"],
  ["PLANDOCK_MAX_INSTANCES", "1.5", "PLANDOCK_MAX_INSTANCES must be a whole number"],
])("%s=%s is refused by name, without its value", (name, value, message) => {
  vi.stubEnv(name, value);
  expect(settings).toThrow(message);
  expect(settings).not.toThrow("hunter2");
});
