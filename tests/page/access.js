// The keyboard, the two themes and narrow screens.
"use strict";

const assert = require("node:assert/strict");
const {ordinary} = require("./profiles.js");
const {test, pageOf} = require("./session.js");

test("Tab reaches every view, and shows where it is", async page => {
    await page.open(pageOf(ordinary()));
    const reached = [];
    while (reached.at(-1) !== "summary-text" && reached.length < 40) {
        await page.press("Tab");
        const [id, outline] = await page.call(
            () => [document.activeElement.id, getComputedStyle(document.activeElement).outlineStyle]);
        assert.equal(outline, "solid", id);
        reached.push(id);
    }
    assert.deepEqual(reached.filter(Boolean), [
        "theme", "show-keys", "measure", "search", "flame", "tree", "detail", "curve", "steps", "summary-text"
    ]);
    await page.press("?");
    assert.match(await page.text("dialog"), /Collapse, expand/);
    await page.press("Enter");
    assert.deepEqual([await page.text("dialog"), await page.focused()], ["", "summary-text"]);
});

test("assistive technology gets a named tree with levels", async page => {
    await page.open(pageOf(ordinary()));
    const {nodes} = await page.send("Accessibility.getFullAXTree");
    const withRole = (...roles) => nodes.filter(node => roles.includes(node.role?.value));
    const controls = withRole("button", "combobox", "searchbox", "application", "treegrid", "grid");
    assert.ok(controls.length > 10 && controls.every(node => node.name.value));
    const levels = withRole("row").flatMap(
        row => row.properties.filter(({name}) => name === "level").map(({value}) => value.value));
    assert.deepEqual(levels.filter(Boolean), [1, 2, 3, 3, 2, 3]);
});

test("the theme follows the system and the t key, in the charts too", async page => {
    const brightness = () => page.call(() => {
        const block =
            document.querySelector("#flame canvas").getContext("2d").getImageData(600, 10, 1, 1).data;
        const background = getComputedStyle(document.body).backgroundColor.match(/\d+/g);
        return [block, background].map(([, green]) => green > 128 ? "light" : "dark");
    });
    await page.open(pageOf(ordinary()), {theme: "dark"});
    assert.deepEqual(await brightness(), ["dark", "dark"]);
    await page.press("t");
    assert.deepEqual(await brightness(), ["light", "light"]);
});

test("nothing sticks out of a narrow screen", async page => {
    const profile = ordinary();
    for (const region of profile.regions) region.label = region.label.repeat(60);
    profile.run.command.push("x".repeat(500));
    await page.open(pageOf(profile), {width: 360});
    assert.ok(await page.call(() => document.documentElement.scrollWidth <= innerWidth));
});
