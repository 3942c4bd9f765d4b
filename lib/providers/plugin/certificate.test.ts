import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { makeIdentity, toPem } from "./certificate";

test("the certificate is its own authority and names localhost, as go-plugin requires", async () => {
  const identity = await makeIdentity();
  const certificate = new X509Certificate(identity.certificate);
  expect(certificate.ca).toBe(true);
  expect(certificate.verify(certificate.publicKey)).toBe(true);
  expect(certificate.subjectAltName).toBe("DNS:localhost");
  expect(certificate.checkPrivateKey(createPrivateKey(identity.key))).toBe(true);
});

test("no step of the clock makes the certificate invalid", async () => {
  const { validFrom, validTo } = new X509Certificate((await makeIdentity()).certificate);
  expect(new Date(validFrom).getUTCFullYear()).toBe(2000);
  expect(new Date(validTo).getUTCFullYear()).toBe(9999);
});

test("each identity has a key of its own", async () => {
  expect((await makeIdentity()).key).not.toBe((await makeIdentity()).key);
});

test("the bytes of a plugin's certificate become PEM", async () => {
  const { raw } = new X509Certificate((await makeIdentity()).certificate);
  expect(new X509Certificate(toPem(raw)).raw).toEqual(raw);
});
