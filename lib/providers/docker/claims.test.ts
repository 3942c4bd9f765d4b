import { expect, test } from "vitest";
import { valueOf } from "@/lib/review/testing";
import { claims } from "./claims";

test.each([
  ["docker_volume", '{ name = "data" }', ['docker_volume "data"']],
  [
    "docker_container",
    '{ name = "web", ports = [{ external = 80 }, { external = later }] }',
    ['docker_container "web"', "port 80"],
  ],
  ["docker_service", "{ name = later, endpoint_spec = [{ ports = [{ published_port = 80 }] }] }", ["port 80"]],
  ["docker_container", "null", []],
])("a %s of %s claims %j", (type, object, expected) => expect(claims(type, valueOf(object))).toEqual(expected));
