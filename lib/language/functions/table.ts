import { conversionFunctions } from "./conversions";
import { cryptoFunctions } from "./crypto";
import type { TerraformFunction } from "./define";
import { documentFunctions } from "./documents";
import { encodingFunctions } from "./encodings";
import { fileFunctions } from "./filesystem";
import { formatFunctions } from "./format";
import { listFunctions } from "./lists";
import { mapFunctions } from "./maps";
import { networkFunctions } from "./network";
import { numberFunctions } from "./numbers";
import { regexFunctions } from "./regex";
import { setFunctions } from "./sets";
import { stringFunctions } from "./strings";
import { templateFunctions } from "./templates";
import { timeFunctions } from "./time";
import { timeProviderFunctions } from "./time-provider";

export const functions: ReadonlyMap<string, TerraformFunction> = new Map(
  Object.entries({
    ...conversionFunctions,
    ...cryptoFunctions,
    ...documentFunctions,
    ...encodingFunctions,
    ...fileFunctions,
    ...formatFunctions,
    ...listFunctions,
    ...mapFunctions,
    ...networkFunctions,
    ...numberFunctions,
    ...regexFunctions,
    ...setFunctions,
    ...stringFunctions,
    ...templateFunctions,
    ...timeFunctions,
    ...timeProviderFunctions,
  }),
);
