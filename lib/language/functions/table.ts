import { conversionFunctions } from "./conversions";
import type { TerraformFunction } from "./define";
import { listFunctions } from "./lists";
import { mapFunctions } from "./maps";
import { numberFunctions } from "./numbers";
import { regexFunctions } from "./regex";
import { setFunctions } from "./sets";
import { stringFunctions } from "./strings";

export const functions: ReadonlyMap<string, TerraformFunction> = new Map(
  Object.entries({
    ...conversionFunctions,
    ...listFunctions,
    ...mapFunctions,
    ...numberFunctions,
    ...regexFunctions,
    ...setFunctions,
    ...stringFunctions,
  }),
);
