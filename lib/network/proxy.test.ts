import { beforeEach, expect, test, vi } from "vitest";
import { proxyFor, proxySecrets } from "./proxy";

beforeEach(() => {
  for (const name of ["https_proxy", "http_proxy", "no_proxy"]) vi.stubEnv(name, "").stubEnv(name.toUpperCase(), "");
});

test.each([
  ["", "https://example.com", true],
  ["", "http://example.com", false],
  ["", "https://localhost:8443", false],
  ["", "https://0.0.0.0:3000", false],
  ["", "https://127.8.0.1", false],
  ["", "https://[::1]", false],
  ["", "https://[::ffff:127.0.0.1]", false],
  ["*", "https://example.com", false],
  ["other.test, Example.COM", "https://a.example.com", false],
  ["example.com", "https://example.com", false],
  ["example.com", "https://badexample.com", true],
  [".example.com", "https://example.com", true],
  ["*.example.com", "https://a.example.com", false],
  ["example.com:443", "https://example.com", false],
  ["example.com:8443", "https://example.com", true],
  ["bücher.example", "https://bücher.example", false],
  ["192.0.2.0/24", "https://192.0.2.7", false],
  ["192.0.2.0/24", "https://198.51.100.7", true],
  ["192.0.2.0/99,:80,.", "https://192.0.2.7", true],
  ["192.0.2.7:5000", "https://192.0.2.7:5000", false],
  ["2001:db8::/32", "https://[2001:db8::1]", false],
  ["[2001:db8::1]:443", "https://[2001:db8:0::1]", false],
])("with no_proxy %j, whether %s takes https_proxy is %s", (exceptions, url, expected) => {
  vi.stubEnv("https_proxy", "proxy.test:3128").stubEnv("no_proxy", exceptions);
  expect(proxyFor(new URL(url))?.origin).toBe(expected ? "http://proxy.test:3128" : undefined);
});

test("upper case comes first, and a login is kept apart from the address", () => {
  vi.stubEnv("http_proxy", "other.test").stubEnv("HTTP_PROXY", "https://ada:p%40ss@proxy.test");
  expect(proxyFor(new URL("http://example.com"))).toMatchObject({
    origin: "https://proxy.test:443",
    login: "ada:p@ss",
  });
  expect(proxySecrets()).toEqual([btoa("ada:p@ss"), "p%40ss", "p@ss"]);
});

test.each(["socks5://ada:hunter2@proxy.test", "http://ada:12/hunter2@proxy.test", "http://ada:hunter2#@proxy.test"])(
  "%s is refused, and not quoted",
  (value) => {
    vi.stubEnv("HTTPS_PROXY", value);
    expect(() => proxyFor(new URL("https://example.com"))).toThrow(/^(?!.*hunter2).*HTTPS_PROXY is not the address/);
  },
);
