// Remakes docs/page.png from a run of heat.c: node picture.js CHROMIUM STINT HEAT
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const {test, pageOf, recorded, programs} = require("./session.js");

const width = 1400; // room for every column of the tree

test("picture", async page => {
    // A browser that is still starting would slow the run down.
    await new Promise(done => setTimeout(done, 3000));
    const profile = JSON.parse(fs.readFileSync(recorded(programs.heat), "utf8"));
    Object.assign(profile.run, {command: ["./heat"], host: null});
    await page.open(pageOf(profile), {width, height: 3200});
    const height = await page.call(() => Math.floor(document.getElementById("windows").offsetTop));
    const {data} = await page.send("Page.captureScreenshot", {clip: {x: 0, y: 0, width, height, scale: 1}});
    fs.writeFileSync(path.join(__dirname, "../../docs/page.png"), data, "base64");
});
