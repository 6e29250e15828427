// Figures that are estimates, bounds or missing say so.
"use strict";

const assert = require("node:assert/strict");
const {marked, ofRank} = require("./profiles.js");
const {test, pageOf} = require("./session.js");

test("rows carry their marks, and nothing missing is a zero", async page => {
    await page.open(pageOf(marked()));
    assert.deepEqual(await page.texts("#notices li"), [
        "The run was ended by signal 11.",
        "Unavailable: cycles (no hardware counters)",
        "A limit was hit.",
    ]);
    assert.deepEqual(await page.texts("#tree [role=rowgroup] [role=row]"), [
        "serve open 100% 1.00 s 100 ms 1.00 s 1 – – –",
        "solve 50% 500 ms 500 ms 500 ms 1 – – –",
        "worker 4 threads 100% 1.00 s 1.00 s 250 ms 4 ≤900 ms – –",
        "hot overhead 40% ~400 ms ~400 ms 40.0 ms 1,000 – – –",
        "jumped unfinished – – – 1 – – ≥8.00 MiB",
    ]);
    assert.equal(await page.text("#memory-overview strong"), "–");
});

test("the panel explains threads that exceed their parent, spreads and estimates", async page => {
    await page.open(pageOf(marked()));
    assert.match(await page.text("#flame-legend"), /exceed their parent/);
    await page.press("2", "Home", "ArrowDown");
    assert.match(await page.text("#detail"), /children add up to 1.00 s/);
    await page.press("ArrowDown");
    assert.match(await page.text("#detail"),
                 /4 threads; highest on thread 3 lowest 100 ms mean 250 ms highest 500 ms imbalance 100%/);
    await page.press("ArrowDown");
    assert.match(await page.text("#detail"),
                 /About 80.0 ms of its time is stint's own.*scaled up from 10 measured laps/);
});

test("merged ranks show their spread", async page => {
    await page.open(pageOf(ofRank(0), ofRank(2), ofRank(1)));
    assert.equal(await page.text("#origin"), "3 runs merged");
    assert.match(await page.text("#detail"),
                 /3 ranks; highest on rank 2 lowest 100 ms mean 200 ms highest 300 ms imbalance 50%/);
});

test("without the run's wall time, the headline is that of the outermost regions", async page => {
    const profile = marked();
    delete profile.run.total;
    await page.open(pageOf(profile));
    assert.equal(await page.text("#time-overview .headline"), "1.00 s in the outermost regions");
});
