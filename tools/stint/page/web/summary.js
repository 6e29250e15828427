// Parts the summary's lines into their columns, so that a narrow window can lay them out again.
"use strict";

function startSummary() {
    const view = byId("summary-text");
    fill(view, ...(view.textContent ?? "").trimEnd().split("\n").map(line => {
        const cells = line.match(/\s*\S.*?(?=\s\s|$)/g) ?? [" "];
        // A line that goes on from the one above has no title.
        if (/^\s{8}/.test(line)) cells.unshift("");
        const endsInProse = cells.length > 1 && /^\s*\(?[a-z]\S* \S/.test(cells[cells.length - 1]);
        return make(endsInProse ? "div.explained" : "div", ...cells.map(cell => make("span", cell)));
    }));
}
