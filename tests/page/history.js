// Memory over time, processes and windows.
"use strict";

const assert = require("node:assert/strict");
const {ordinary} = require("./profiles.js");
const {test, pageOf, recorded, watched, programs, treeLabels, selectedLabel} = require("./session.js");

test("the memory curve names the regions that were open, and zooms", async page => {
    await page.open(pageOf(ordinary()));
    assert.equal(await page.text("#curve-readout"), "At 700 ms resident 210 MiB · in main › step › assemble");
    await page.press("3", "End");
    assert.match(await page.text("#curve-readout"), /60.0 MiB · outside any region/);
    await page.press("Home", "ArrowRight", "Enter");
    assert.equal(await selectedLabel(page), "parse");

    await page.click("#curve canvas", 0.45, 208 + 2 * 22 + 10);
    assert.equal(await selectedLabel(page), "solve");
    await page.drag("#curve canvas", 0.1, 0.25);
    await page.hover("#curve canvas", 0.9);
    assert.equal(await page.text("#tip b"), "At 150 ms");
    await page.press("Escape");
    await page.hover("#curve canvas", 0.95);
    assert.equal(await page.text("#tip b"), "At 1.00 s");
});

test("the live heap has a curve of its own, and a missing sample is no zero", async page => {
    const profile = ordinary();
    for (const point of profile.series.slice(1)) point.heap_live = point.resident / 2;
    await page.open(pageOf(profile));
    assert.deepEqual(await page.texts("#memory-legend span"), ["resident", "live heap"]);
    assert.match(await page.text("#curve-readout"), /resident 210 MiB · live heap 105 MiB/);
    await page.press("3", "Home");
    assert.match(await page.text("#curve-readout"), /resident 10.0 MiB · live heap –/);
});

test("windows put what drifts on top", async page => {
    await page.open(pageOf(ordinary()));
    assert.deepEqual(await page.texts("#steps [role=rowgroup] [role=row]"), [
        "Whole step 125 ms 0%",
        "Resident at its end 205 MiB +30.0 MiB",
        "solve in step 100 ms +100%",
        "assemble in step 20.0 ms 0%",
    ]);
    await page.click("#steps-row-2 svg", 3.5 / 8);
    assert.equal(await page.text("#steps [aria-selected=true]"), "solve in step 50.0 ms +100%");
    await page.press("ArrowRight");
    assert.equal(await page.text("#steps [aria-selected=true]"), "solve in step 100 ms +100%");
    await page.press("ArrowDown", "Enter");
    assert.equal(await selectedLabel(page), "assemble");
});

test("a real program fills every part", async page => {
    await page.open(pageOf(recorded(programs.heat)));
    assert.deepEqual(await page.texts(".hint"), []);
    assert.ok((await treeLabels(page)).includes("smooth"));
    assert.ok((await page.texts("#memory-overview li .label")).includes("refine_mesh"));
    assert.match(await page.text("#curve-readout"), /resident [\d.]+ MiB · live heap [\d.]+ MiB · in main/);
    assert.deepEqual(await page.texts("#memory-legend span"), ["resident", "live heap"]);
    // Only refine_mesh holds more than 100 MiB, and a sample falls within it.
    const [, live] = (await page.text("#curve-readout")).match(/live heap ([\d.]+) MiB/);
    assert.ok(live > 100 && live < 200, `${live} MiB are live at the resident peak`);
    assert.match(await page.text("#steps"), /24 steps.*Resident at its end [\d.]+ MiB \+[\d.]+ MiB/);
});

test("the processes of a command lie under the curve", async page => {
    await page.open(pageOf(watched("sh", "-c", "sleep 0.6 & sleep 0.5; wait # </script><b>")));
    assert.ok(await page.call(() => document.getElementById("lanes").offsetTop >
                                    document.getElementById("curve").offsetTop));
    await page.click("#lanes canvas", 0.5, 10);
    const commands = [await page.text("#process-command")];
    for (let lane = 1; lane < 3; lane++) {
        await page.press("ArrowDown");
        commands.push(await page.text("#process-command"));
    }
    assert.deepEqual(commands.sort(),
                     ["sh -c 'sleep 0.6 & sleep 0.5; wait # </script><b>'", "sleep 0.5", "sleep 0.6"]);
    assert.match(await page.text("#tree"), /peak_rss peak/);
    assert.doesNotMatch(await page.text("#tree"), /change/);
    assert.match(await page.text("#lanes-readout"), /^sleep.* peak ≥?[\d.,]+ [KM]iB · CPU .* · pid \d+$/);
});
