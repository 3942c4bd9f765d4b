"use server";
import { z } from "zod";
import { planWithMoves } from "@/lib/server/runs/moves";
import { action } from "./action";

export const planWithMovesAction = action(
  "run.plan-again",
  z.object({ address: z.string().max(2000).optional() }),
  async (grant, { address }) => ({ id: (await planWithMoves(grant, address)).id }),
);
