import type { Key, SignaturePacket } from "openpgp";

export type Signer = Readonly<{ keyId: string; hasExpired: boolean }>;

/**
 * The key that signed the document, if one of these did and is not revoked. One that has not expired is preferred.
 * `verify` of OpenPGP.js cannot be told to overlook expiry: it refuses a key that was renewed after it signed and has since
 * expired, and a registry's old copy of a key that its owner has renewed.
 */
export async function signerOf(
  document: Uint8Array,
  binarySignature: Uint8Array,
  armored: readonly string[],
): Promise<Signer | undefined> {
  const pgp = await import("openpgp");
  const [data] = (await pgp.createMessage({ binary: document })).packets;
  async function verify(key: Key, signature: SignaturePacket): Promise<Signer> {
    const { issuerKeyID, signatureType: type, created } = signature;
    // A signature of another type is valid whatever the document says.
    if (type !== pgp.enums.signature.binary && type !== pgp.enums.signature.text) throw new Error("not of a document");
    const { keyPacket } = await key.getSigningKey(issuerKeyID, null);
    await signature.verify(keyPacket, type, data, created!, true);
    const signsToday = await key.getSigningKey(issuerKeyID).then(Boolean, () => false);
    return { keyId: issuerKeyID.toHex().toUpperCase(), hasExpired: !signsToday || signature.isExpired() };
  }
  const keys = (await fulfilled(armored.map((armoredKeys) => pgp.readKeys({ armoredKeys })))).flat();
  const signatures = (await fulfilled([pgp.readSignature({ binarySignature })])).flatMap(({ packets }) => [...packets]);
  const signers = await fulfilled(keys.flatMap((key) => signatures.map((signature) => verify(key, signature))));
  return signers.find(({ hasExpired }) => !hasExpired) ?? signers[0];
}

const fulfilled = async <Value>(tries: readonly Promise<Value>[]): Promise<Value[]> =>
  (await Promise.allSettled(tries)).flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
