// Users' text stays text, and the page keeps to itself.
"use strict";

const assert = require("node:assert/strict");
const {ordinary} = require("./profiles.js");
const {test, testEverywhere, pageOf, recorded, programs, treeLabels} = require("./session.js");

const MARKUP = [
    "</script><script>window.broken=1</script>",
    "<!--<script>",
    "</pre><img src=x onerror=window.broken=1>",
    "\"'><svg onload=window.broken=1>",
    "&lt;b&gt; &amp;",
    "@REPORT@ @SUMMARY@",
    "${window.broken=1} $& \\u003c",
    "__proto__",
    "行列 🔥",
];
const INVISIBLE = {
    "a\nb\x1b[2J": "a\\nb\\x1b[2J",
    "x\u202etxt": "x\\u202etxt",
    "": "\"\""
};

async function assertUnharmed(page) {
    const found = await page.call(
        () => [window.broken, document.querySelectorAll("img, svg[onload], main script").length]);
    assert.deepEqual(found, [null, 0]);
}

testEverywhere("labels and arguments of a real run stay text in every view", async page => {
    const labels = [...MARKUP, ...Object.keys(INVISIBLE)];
    const shown = [...MARKUP, ...Object.values(INVISIBLE)].sort();
    await page.open(pageOf(recorded(programs.labels, ...labels)));
    assert.deepEqual((await treeLabels(page)).sort(), shown);
    await page.press("2", "Home");
    const titles = [];
    for (const _ of labels) {
        titles.push(await page.text("#detail h2"));
        await page.press("ArrowDown");
    }
    assert.deepEqual(titles.sort(), shown);
    await page.press("/", ..."<img");
    assert.deepEqual(await page.texts("#tree mark"), ["<img"]);
    assert.ok((await page.text("#command")).includes(MARKUP[0]));
    await assertUnharmed(page);
});

test("so do notes, hosts, components and the summary", async page => {
    const profile = ordinary(), text = MARKUP.slice(0, 6).join("");
    Object.assign(profile.run, {host: text, notes: [text]});
    profile.regions[profile.memory.peak_region].label = "</pre><img src=x>&amp;";
    profile.components[0].description = text;
    profile.components.push({...profile.components[0], label: "constructor"});
    await page.open(pageOf(profile));
    for (const part of ["#origin", "#notices", "#measure-description"])
        assert.equal(await page.text(part), text);
    assert.ok((await page.text("#summary-text")).includes("</pre><img src=x>&amp;"));
    await page.press("2", ..."ccc");
    assert.match(await page.text("#detail"), /constructor was not measured here/);
    await assertUnharmed(page);
});

test("the page's policy refuses requests and markup from strings", async page => {
    await page.open(pageOf(ordinary()));
    await assert.rejects(page.call(() => fetch("data:,text")), /Failed to fetch/);
    await assert.rejects(page.call(() => document.body.innerHTML = "<b>"), /TrustedHTML/);
    await page.settle();
    page.problems = [];
});
