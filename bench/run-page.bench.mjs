// Times the run page in Chromium on plans of several sizes. See docs/performance.md.
import { chromium } from "@playwright/test";
import { PASSWORD, startServer } from "../e2e/browser/server.mjs";
import { findChromium } from "../scripts/chromium.mjs";
import { build } from "../scripts/setup.mjs";

const SIZES = [100, 1000, 10_000];
const LOADS = 5;
const VIEWPORT = { width: 1440, height: 900 };
const INSTANCES_PER_BLOCK = 10;

/** No two changes are alike, so none is folded into a group. */
const configuration = (size) =>
  Array.from(
    { length: size / INSTANCES_PER_BLOCK },
    (_, index) => `resource "terraform_data" "n${index}" {
  count = ${INSTANCES_PER_BLOCK}
  input = { name = "n${index}-\${count.index}", after = ${index ? `terraform_data.n${(index - 1) >> 2}[0].id` : "null"} }
}`,
  ).join("\n");

const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

/** Runs in the page: the milliseconds since navigation at which the selector first matches. */
const appearance = async (selector) => {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  return performance.now();
};

/** Runs in the page: the time of each frame, while the list scrolls at a fast wheel's pace. */
async function scrollFrames() {
  const scroller = document.querySelector("ul[aria-label=Changes]").parentElement;
  const frames = [];
  for (let last = performance.now(); frames.length < 120; last += frames.at(-1)) {
    scroller.scrollTop += 60;
    await new Promise(requestAnimationFrame);
    frames.push(performance.now() - last);
  }
  return frames;
}

async function slowFrame(page) {
  const frames = (await page.evaluate(scrollFrames)).sort((one, other) => one - other);
  return frames[Math.floor(frames.length * 0.95)];
}

/** Runs in the page: the rows that the scroll passes, as a document with the page's styles and no script. */
async function plainCopy() {
  const list = document.querySelector("ul[aria-label=Changes]");
  const scroller = list.parentElement;
  const rows = [];
  for (let top = 0; top <= 120 * 60; top += 600) {
    scroller.scrollTop = top;
    do await new Promise((resolve) => setTimeout(resolve, 100));
    while (list.textContent.includes("Loading…"));
    for (const row of list.children) rows[row.dataset.index] = row.outerHTML;
  }
  const styles = Array.from(document.querySelectorAll("link[rel=stylesheet]"), ({ outerHTML }) => outerHTML);
  return `<!doctype html><meta charset="utf-8">${styles.join("")}<body class="${document.body.className}">
<div class="bg-surface" style="overflow-y: auto; width: ${scroller.offsetWidth}px; height: ${scroller.offsetHeight}px">
<ul aria-label="Changes">${rows.join("")}</ul></div>`;
}

async function copyRows(browser, storageState, url) {
  const page = await browser.newPage({ storageState, viewport: VIEWPORT });
  await page.goto(url);
  await page.evaluate(appearance, "ul[aria-label=Changes] dd");
  const html = await page.evaluate(plainCopy);
  await page.close();
  return html;
}

async function loadPlain(browser, url, html) {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(url);
  const frame = await slowFrame(page);
  await page.close();
  return frame;
}

async function load(browser, storageState, url) {
  const page = await browser.newPage({ storageState, viewport: VIEWPORT });
  await page.goto(url, { waitUntil: "commit" });
  const [list, graph] = await Promise.all(
    ["ul[aria-label=Changes] dd", ".react-flow__node"].map((selector) => page.evaluate(appearance, selector)),
  );
  const frame = await slowFrame(page);
  const typed = await page.evaluate(() => performance.now());
  await page.getByLabel("Filter by address or value").fill("n7-3");
  const filtered = await page.evaluate(appearance, 'li[aria-label="terraform_data.n7[3]"][aria-setsize="1"]');
  await page.close();
  return {
    list,
    usable: Math.max(list, graph),
    frame,
    filter: filtered - typed,
  };
}

await build();
const server = await startServer();
const browser = await chromium.launch({ executablePath: await findChromium() });
try {
  const email = server.addUser("admin");
  const api = server.apiAs(email);
  await api.json("POST", "/workspaces", { name: "bench" });
  const page = await browser.newPage();
  await page.goto(`${server.url}/sign-in`);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await page.waitForURL(`${server.url}/`);
  const storageState = await page.context().storageState();

  const plans = [];
  for (const size of SIZES) {
    const { id, summary } = await api.plan("bench", { "main.tf": configuration(size) });
    if (summary?.add !== size) throw new Error(`The plan of ${size} changes failed.`);
    plans.push({ size, url: `${server.url}/runs/${id}`, loads: [] });
  }
  // The server loads its code on a plan that is not timed.
  await load(
    browser,
    storageState,
    `${server.url}/runs/${(await api.plan("bench", { "main.tf": configuration(100) })).id}`,
  );
  for (let round = 0; round < LOADS; round++)
    for (const plan of plans) {
      const times = await load(browser, storageState, plan.url);
      plan.html ??= await copyRows(browser, storageState, plan.url);
      plan.loads.push({ ...times, plain: await loadPlain(browser, plan.url, plan.html) });
    }

  const typical = ({ loads }, name) => median(loads.map((times) => times[name]));
  console.log(
    "| changes | list | list and graph | ratio | first opening | slow frame | plain page | frame ratio | filter |\n" +
      "| --- ".repeat(9) +
      "|",
  );
  for (const plan of plans) {
    const [list, usable, frame, plain, filter] = ["list", "usable", "frame", "plain", "filter"].map(
      (name) => `${Math.round(typical(plan, name))} ms`,
    );
    const ratio = (typical(plan, "usable") / typical(plans[0], "usable")).toFixed(1);
    const frameRatio = (typical(plan, "frame") / typical(plan, "plain")).toFixed(1);
    console.log(
      `| ${[plan.size.toLocaleString("en"), list, usable, ratio, `${Math.round(plan.loads[0].usable)} ms`, frame, plain, frameRatio, filter].join(" | ")} |`,
    );
  }
} finally {
  await browser.close();
  await server.stop();
}
