import type { Questions } from "@/lib/server/queue/questions";
import { clientFor } from "./clients/client";
import { forgeFailure } from "./clients/http";

export const propose: Questions["propose"] = async ({ access, proposal }) =>
  (await clientFor(access)).propose(proposal).catch((error: unknown) => Promise.reject(forgeFailure(error) ?? error));
