import { expect, test } from "vitest";
import { docker } from "./lab/engine";
import { withWorker } from "./with-worker";

const team = withWorker();

test("an upload's links reach the image as links, and its files are as new as the build", async () => {
  const start = Math.floor(Date.now() / 1000);
  const image =
    'resource "docker_image" "site" {\n name = "site"\n triggers = { files = join(",", fileset(".", "app/**")) }\n build { context = "app" }\n}';
  const files = {
    "app/Dockerfile": "FROM 127.0.0.1:5000/library/alpine:3.22\nCOPY . /app",
    "app/index.html": "price 10",
    "app/bin/page": { link: "../index.html" },
    "app/main": { link: "../main.tf" },
    "app/log": { link: "/dev/stdout" },
  };
  await team.applied(team.plan(image, {}, files));
  const inImage = (command) => docker("run", "--rm", "--workdir=/app", "site", "sh", "-c", command).split("\n");
  expect(inImage("for link in bin/page main log; do readlink $link; done")).toEqual([
    "../index.html",
    "../main.tf",
    "/dev/stdout",
  ]);
  expect(Number(inImage("stat -c %Y index.html"))).toBeGreaterThanOrEqual(start);
});
