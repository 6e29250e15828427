// Parts the summary's lines into their columns, so that a narrow window can lay them out again.
"use strict";

/** The columns of words that end a line and explain its figures, such as "  exact  the whole run". */
const EXPLANATION = /(\s{2,}[a-z]+)?(\s{2,}\(?[a-z]\S*(?: \S+)+)$/;

function startSummary() {
    const view = byId("summary-text");
    fill(view, ...(view.textContent ?? "").trimEnd().split("\n").map(line => {
        const [explanation = "", certainty, meaning] = line.match(EXPLANATION) ?? [];
        const figures = line.slice(0, line.length - explanation.length);
        const cells = line ? figures.match(/\s*\S.*?(?=\s\s|$)/g) ?? [] : [" "];
        return make("div", ...cells.map(cell => make("span", cell)),
                    explanation &&
                        make("span.explanation", certainty && make("span.certainty", certainty), meaning));
    }));
}
