import { type Box, layOut } from "./layout";

addEventListener("message", ({ data }: MessageEvent<readonly Box[]>) => postMessage(layOut(data)));
