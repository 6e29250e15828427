// The top of the page: which run this is, what to beware of, and where its time and memory went.
"use strict";

function showOrigin() {
    const line = report.command || "Profile";
    document.title = `${line.slice(0, 80)} · stint`;
    fill(withAttributes(byId("command"), {title: line}), line);
    fill(byId("origin"), joined(...report.origin));
}

/** The heading's first line names the run, as the masthead does. */
function showNotices() {
    const notices = [...report.heading.split("\n").slice(1), ...report.remarks.split("\n")].filter(Boolean);
    fill(byId("notices"), ...notices.map(notice => make("li", notice)));
    byId("notices").hidden = !notices.length;
}

/**
 * @param {Culprit} culprit
 * @param {number} largest
 */
function makeCulprit({name, figure, share, region, process}, largest) {
    const row = make((region ?? process) === undefined ? "div" : "button", makeDot(name),
                     withAttributes(make("span.label", name), {title: name}), makeBar(figure[0] / largest),
                     make("span.number", textOf(figure)), make("span.number.quiet", share));
    if (region !== undefined) row.addEventListener("click", () => showInTree(region));
    if (process !== undefined) row.addEventListener("click", () => showProcess(process));
    return make("li", row);
}

/**
 * @param {string} id
 * @param {Card} card
 * @param {Content[]} hint for when it has no culprits
 */
function showCard(id, {figure, meaning, place, asides, title, culprits = []}, ...hint) {
    const headline = make("div.headline", make("strong", textOf(figure)),
                          make("h2", meaning, place && " ", place && make("b.label", place)),
                          make("span.quiet", joined(...asides)));
    if (!culprits.length) return fill(byId(id), headline, make("p.hint", ...hint));
    fill(byId(id), headline, make("h3", title),
         make("ol.ranking", ...culprits.map(culprit => makeCulprit(culprit, culprits[0].figure[0]))));
}

function startOverview() {
    showOrigin();
    showNotices();
    showCard("time-overview", report.time, "Put ", make("code", "wall_clock"),
             " in a bundle to see where the time went.");
    showCard("memory-overview", report.peak, "Put ", make("code", "peak_rss"),
             " in a bundle to see which regions raise it.");
}
