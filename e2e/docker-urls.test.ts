import { once } from "node:events";
import { connect, createServer } from "node:net";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(resetEngine);

/** Passes bytes on as they come, as a build's session needs. `urls` gives what a proxy would have logged. */
async function loggingProxy() {
  const sent: Buffer[][] = [];
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect(process.env.DOCKER_HOST!.replace("unix://", ""));
    const chunks: Buffer[] = [];
    sent.push(chunks);
    client.on("data", (chunk: Buffer) => chunks.push(chunk));
    client.on("error", () => engine.destroy()).pipe(engine);
    engine.on("error", () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const requestLines = (chunks) =>
    Buffer.concat(chunks)
      .toString("latin1")
      .matchAll(/[A-Z]+ (\/\S*) HTTP\/1\.1\r\n/g);
  return {
    address: `tcp://127.0.0.1:${(server.address() as { port: number }).port}`,
    urls: () => sent.flatMap((chunks) => Array.from(requestLines(chunks), ([, url]) => url)),
  };
}

const SECRET = "hunter2";
const LABELS = `labels {\n label = "note"\n value = "${SECRET}"\n }`;

const everything = (shares) => `
  provider "docker" {
    registry_auth {
      address  = "http://127.0.0.1:5000"
      username = "deploy"
      password = "${SECRET}"
    }
  }
  resource "docker_volume" "share" {
    name        = "share"
    driver_opts = { type = "cifs", device = "//files/share", o = "username=deploy,password=${SECRET}" }
    ${LABELS}
  }
  resource "docker_network" "back" {
    name    = "back"
    options = { note = "${SECRET}" }
    ${LABELS}
  }
  resource "docker_image" "pulled" { name = "127.0.0.1:5000/library/alpine:3.22" }
  resource "docker_image" "built" {
    name = "built:1"
    build {
      context = "app"
      # Docker takes a build's arguments and labels in the URL alone, so a secret needs this block.
      secrets {
        id  = "token"
        src = "token.txt"
      }
    }
  }
  resource "docker_tag" "copy" {
    source_image = docker_image.pulled.name
    target_image = "127.0.0.1:5000/urls:1"
  }
  resource "docker_registry_image" "pushed" { name = docker_tag.copy.target_image }
  resource "docker_container" "web" {
    name    = "web"
    image   = docker_image.built.image_id
    command = ["sh", "-c", "sleep infinity # ${SECRET}"]
    env     = ["PASSWORD=${SECRET}"]
    cpu_shares = ${shares}
    ${LABELS}
    networks_advanced {
      name    = docker_network.back.name
      aliases = ["${SECRET}"]
    }
    upload {
      file    = "/password"
      content = "${SECRET}"
    }
  }
  resource "docker_secret" "key" {
    name = "key"
    data = base64encode("${SECRET}")
    ${LABELS}
  }
  resource "docker_config" "settings" {
    name     = "settings"
    data_raw = "${SECRET}"
  }
  resource "docker_service" "api" {
    name = "api"
    task_spec {
      container_spec {
        image = docker_image.pulled.name
        args  = ["sleep", "${shares}"]
        env   = { PASSWORD = "${SECRET}" }
        stop_grace_period = "1ms"
      }
    }
  }`;

test("no setting of an object reaches the URL of a request, which engines and proxies log", async () => {
  docker("swarm", "init", "--advertise-addr=127.0.0.1");
  const proxy = await loggingProxy();
  const project = folder({
    "main.tf": everything(512),
    "token.txt": SECRET,
    "app/Dockerfile": "FROM alpine:3.22\nRUN --mount=type=secret,id=token cp /run/secrets/token /token",
  });
  project.env.DOCKER_HOST = proxy.address;
  await project.apply();
  expect(docker("volume", "inspect", "--format", "{{.Options.o}}", "share")).toContain(SECRET);
  expect(docker("exec", "web", "cat", "/token")).toBe(SECRET);
  project.write({ "main.tf": everything(1024) });
  await project.apply();
  await project.apply("-destroy");

  const urls = proxy.urls();
  for (const call of ["volumes/create", "networks/create", "containers/create", "/build", "/push", "/update"])
    expect(urls).toContainEqual(expect.stringContaining(call));
  expect(urls.filter((url) => url.includes(SECRET) || url.includes(btoa(SECRET).slice(0, 8)))).toEqual([]);
});
