// A private Docker engine for trying Plandock on a machine that has none.
import { spawn } from "node:child_process";
import { createServer } from "node:net";
import Docker from "dockerode";
import { LAB, labName, startLab, stopLab } from "./lab.mjs";

const POLL_MS = 200;

const NOTICE =
  "Sandbox: this machine has no Docker, so Plandock runs on a private engine with no internet. Its only images are stand-ins for nginx, " +
  "alpine, busybox and hello-world. Published TCP ports are forwarded to 127.0.0.1. Its data is in a folder of its own, and its containers go when Plandock stops.";

/** The engine's ports are in its own network namespace, so each connection is carried there by a process inside it. */
function forward(name, address, port) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const relay = spawn(LAB, ["exec", name, "busybox", "nc", address, String(port)], {
      stdio: ["pipe", "pipe", "ignore"],
    });
    socket
      .on("error", () => relay.kill())
      .pipe(relay.stdin)
      .on("error", () => socket.destroy());
    relay.stdout.pipe(socket);
  });
  return server
    .on("error", ({ code }) => console.error(`The sandbox cannot forward port ${port} (${code}).`))
    .listen(port, "127.0.0.1");
}

function keepPortsForwarded(name, socketPath) {
  const docker = new Docker({ socketPath });
  const servers = new Map();
  const update = async () => {
    const published = (await docker.listContainers())
      .flatMap(({ Ports }) => Ports)
      .filter(({ Type, PublicPort }) => Type === "tcp" && PublicPort);
    for (const [port, server] of servers) {
      if (!published.some(({ PublicPort }) => PublicPort === port) && servers.delete(port)) server.close();
    }
    for (const { IP, PublicPort } of published) {
      if (!servers.has(PublicPort))
        servers.set(PublicPort, forward(name, ["0.0.0.0", "::"].includes(IP) ? "127.0.0.1" : IP, PublicPort).unref());
    }
  };
  // The engine goes away before this process does.
  setInterval(() => update().catch(() => {}), POLL_MS).unref();
}

/** The environment for `serve`, and how to clean up after it. */
export function startSandbox() {
  const name = labName("sandbox");
  const host = startLab(name);
  keepPortsForwarded(name, host.replace("unix://", ""));
  return {
    env: { DOCKER_HOST: host, PLANDOCK_DATA: process.env.PLANDOCK_DATA || "data-sandbox", PLANDOCK_NOTICE: NOTICE },
    stop: () => stopLab(name),
  };
}
