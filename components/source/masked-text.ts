import { format } from "@/lib/hcl/format";

const MASK = "(sensitive default of ";
const AS_NAME = MASK.replaceAll(" ", "_");

/** A secret default's placeholder is not valid HCL, on purpose. As a name it is, and every offset stays as it was. */
export const parsable = (text: string): string => text.replaceAll(MASK, AS_NAME);

export const formatMasked = (name: string, text: string): string =>
  format({ name, text: parsable(text) }).replaceAll(AS_NAME, MASK);
