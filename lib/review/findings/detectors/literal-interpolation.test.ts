import { expect, test } from "vitest";
import { created, kept, said } from "@/lib/review/findings/testing";
import { literalInterpolation } from "./literal-interpolation";

const about = (value) =>
  said(literalInterpolation, [kept("aws_vpc.main", "{}"), created("aws_subnet.a", `{ tags = { a = [${value}] } }`)]);

test.each(["#{aws_vpc.main.id}", "#{ upper(var.stage) }", "#{count.index}"])("%s is a slip", async (text) =>
  expect(await about(`"net-${text}"`)).toContain(`aws_subnet.a: "${text}" is plain text`),
);

test.each([
  "#{user.name}",
  "#{aws_vpc.other.id}",
  "#{Octopus.Release}",
  "#{@var.x}",
  "#{a.aws_vpc.main}",
  "# {aws_vpc.main.id}",
  "#{var}",
])("%s is another language's", async (text) => expect(await about(`"${text}"`)).toBe(""));

test("of a secret, only the name is quoted", async () => {
  expect(await about('sensitive("#{aws_vpc.main.id + hunter2}")')).toContain('"#{aws_vpc.main}"');
});
