// The top of the page: which run this is, what to beware of, and where its time and memory went.
"use strict";

/**
 * @typedef {{label: string, value: number, mark: string, show?: () => void}} Culprit
 * @typedef {{title: string, unit: Unit, culprits: Culprit[], addsUp: boolean}} Ranking
 */

const RANKED = 5;

function showOrigin() {
    const {command = [], host, pid, rank} = profile.run;
    const line = commandLine(command) || "Profile";
    document.title = `${legible(line, 80)} · stint`;
    fill(withAttributes(byId("command"), {title: line}), line);
    fill(byId("origin"),
         joined(host && legible(host), pid != null && `pid ${pid}`, rank != null && `rank ${rank}`,
                runCount > 1 && `${counted(runCount, "run")} merged`));
}

function showNotices() {
    const {ended, signal, status, notes = []} = profile.run;
    /** @type {Map<string, string[]>} */
    const labelsByReason = new Map();
    for (const {label, available, reason = "no reason was recorded"} of profile.components)
        if (!available) labelsByReason.set(reason, [...labelsByReason.get(reason) ?? [], label]);
    const notices = [
        ended === "signal" && `The run was ended by ${signal == null ? "a signal" : `signal ${signal}`}.`,
        status && `The program failed with exit status ${status}.`,
        ended === "running" && "The program was still running when this profile was written.",
        ...[...labelsByReason].map(([reason, labels]) => `Unavailable: ${labels.join(", ")} (${reason})`),
        profile.heap_reason && `The heap was not counted: ${profile.heap_reason}`,
        ...notes,
    ].flatMap(notice => notice ? [make("li", legible(notice, Infinity))] : []);
    fill(byId("notices"), ...notices);
    byId("notices").hidden = !notices.length;
}

/**
 * Gathers the regions that share a label, wherever they are in the tree.
 * @param {(id: number) => Figure} figureOf
 * @param {(id: number) => string} markFor
 * @param {boolean} addsUp otherwise a label gets its highest value
 * @returns {Culprit[]}
 */
function byLabel(figureOf, markFor, addsUp) {
    /** @type {Map<string, Culprit & {largest: number}>} */
    const culprits = new Map();
    for (const {id, label} of regions) {
        const value = figureOf(id);
        if (!value || value < 0) continue;
        const culprit = culprits.get(label) ?? {label, value: 0, mark: "", largest: 0};
        culprits.set(label, culprit);
        culprit.value = addsUp ? culprit.value + value : Math.max(culprit.value, value);
        culprit.mark = bothMarks(culprit.mark, markFor(id));
        if (value <= culprit.largest) continue;
        culprit.largest = value;
        culprit.show = () => showInTree(id);
    }
    return [...culprits.values()];
}

/**
 * @param {string} title
 * @param {Component} component a counter, or a gauge that only rises
 * @returns {Ranking} by what each region added outside its children
 */
function rankByOwnPart(title, component) {
    const measure = new Measure(component, "sum");
    /** @type {(id: number) => Figure} */
    const ownPart = id => component.kind === "counter" ? metricOf(id, component)?.self
                                                       : measure.weight(id) - measure.childrenWeight(id);
    const culprits = byLabel(ownPart, id => markOf(id, component, "sum"), true);
    return {title, unit: component.unit, culprits, addsUp: true};
}

/**
 * @param {Component} component
 * @returns {Ranking} without the regions whose peak is only that of a child
 */
function rankByPeak(component) {
    const measure = new Measure(component, "peak");
    /** @type {(id: number) => Figure} */
    const ownPeak = id => childrenOf(id).every(child => measure.weight(child) < measure.weight(id))
                              ? metricOf(id, component)?.peak
                              : null;
    const culprits = byLabel(ownPeak, id => markOf(id, component, "peak"), false);
    return {title: `Highest ${legible(component.label)}`, unit: "bytes", culprits, addsUp: false};
}

/** @returns {Ranking} */
function rankBySamples() {
    const highest = new Float64Array(ROOT + 1);
    for (const {region = ROOT, resident} of profile.series ?? [])
        highest[region] = Math.max(highest[region], resident ?? 0);
    const culprits = byLabel(id => highest[id], () => "≥", false);
    return {title: "Highest resident size sampled", unit: "bytes", culprits, addsUp: false};
}

/**
 * @param {string} title
 * @param {"cpu" | "peak_rss"} field
 * @returns {Ranking}
 */
function rankProcesses(title, field) {
    const culprits = processes.map((process, index) => ({
                                       label: process.name,
                                       value: process[field] ?? 0,
                                       mark: process.exact ? "" : "≥",
                                       show: () => showProcess(index),
                                   }));
    const addsUp = field === "cpu";
    return {title, unit: addsUp ? "ns" : "bytes", culprits: culprits.filter(({value}) => value), addsUp};
}

/** @returns {Ranking | undefined} */
function rankTime() {
    if (processes.length) return rankProcesses("CPU time, by process", "cpu");
    const wall = componentNamed("wall_clock");
    const clock = wall ?? availableComponents.find(({kind, unit}) => kind === "counter" && unit === "ns");
    if (!clock) return undefined;
    const isThreaded = regions.some(({id, threads}) => threads > 1 || metricOf(id, clock)?.threads);
    const over = runCount > 1 ? ", added over runs" : isThreaded ? ", added over threads" : "";
    const ranking = rankByOwnPart(`Self ${wall ? "time" : legible(clock.label)}${over}`, clock);
    const {outside, outside_is_bound: isBound} = profile.run;
    if (wall && outside)
        ranking.culprits.push({label: "outside any region", value: outside, mark: isBound ? "≤" : ""});
    return ranking;
}

/** @returns {Ranking | undefined} the most telling one that the profile has figures for */
function rankMemory() {
    if (processes.length) return rankProcesses("Peak of each process", "peak_rss");
    const raised = componentNamed("peak_rss"), allocated = componentNamed("heap_allocated");
    const gauge = componentNamed("region_peak_rss") ?? componentNamed("heap_live") ??
                  availableComponents.find(({kind, unit}) => kind === "gauge" && unit === "bytes");
    const ways = [
        () => raised && rankByOwnPart(`Raised the peak${runCount > 1 ? ", added over runs" : ""}`, raised),
        () => gauge && rankByPeak(gauge),
        () => allocated && rankByOwnPart("Allocated on the heap", allocated),
        rankBySamples,
    ];
    for (const way of ways) {
        const ranking = way();
        if (ranking?.culprits.length) return ranking;
    }
    return undefined;
}

/**
 * @param {Ranking | undefined} ranking
 * @param {Content[]} hint for when it is empty
 * @returns {HTMLElement[]}
 */
function makeRanking(ranking, ...hint) {
    if (!ranking?.culprits.length) return [make("p.hint", ...hint)];
    const {title, unit, culprits, addsUp} = ranking;
    const total = culprits.reduce((sum, {value}) => sum + value, 0);
    const top = culprits.sort((a, b) => b.value - a.value).slice(0, RANKED);
    const items = top.map(({label, value, mark, show}) => {
        const row = make(show ? "button" : "div", makeDot(label), make("span.label", legible(label)),
                         makeBar(value / top[0].value), make("span.number", mark + amount(value, unit)),
                         make("span.number.quiet", addsUp && percent(value / total)));
        if (show) row.addEventListener("click", show);
        return make("li", row);
    });
    return [make("h3", title), make("ol.ranking", ...items)];
}

/** @type {(figure: string, meaning: Content[], aside: string) => HTMLElement} */
const makeHeadline = (figure, meaning, aside) =>
    make("div.headline", make("strong", figure), make("h2", ...meaning), make("span.quiet", aside));

function makeTimeHeadline() {
    const {total: {wall, user, system} = {}, overhead} = profile.run;
    const cpu = user != null && system != null ? user + system : undefined;
    const clock = componentNamed("wall_clock");
    if (wall == null && clock && regions.some(({id}) => metricOf(id, clock)))
        return makeHeadline(amount(new Measure(clock, "sum").weight(ROOT), "ns"),
                            ["in the outermost regions"], "");
    const isCostly = overhead && wall && overhead > wall / 100;
    return makeHeadline(amount(wall, "ns"),
                        [runCount > 1 ? `wall time of ${counted(runCount, "run")}` : "wall time"],
                        joined(cpu != null && `CPU ${amount(cpu, "ns")}`,
                               isCostly && `stint's own ~${amount(overhead, "ns")}`));
}

function makeMemoryHeadline() {
    const {memory: {peak, resident, peak_region: region, peak_region_certainty: certainty} = {}} = profile;
    const {heap, jobs, concurrent_peak: together} = profile;
    if (together?.rss != null && processes.length > 1)
        return makeHeadline(`≥${amount(together.rss, "bytes")}`, ["resident at once"],
                            joined(together.pss != null && `PSS ~${amount(together.pss, "bytes")}`,
                                   jobs?.largest_j && jobs.count > 1 &&
                                       `-j${jobs.largest_j} fits in ${amount(jobs.memory, "bytes")}`));
    const meaning = runCount > 1 ? "highest peak of a run" : "peak resident";
    const where = certainty === "sampled" ? "sampled in" : "in";
    return makeHeadline(
        amount(peak, "bytes"),
        region == null ? [meaning] : [`${meaning}, ${where} `, make("b.label", labelOf(region))],
        heap?.peak_live != null
            ? `heap peak ${heap.peak_tolerance ? "~" : ""}${amount(heap.peak_live, "bytes")}`
            : joined(resident != null && runCount === 1 && `${amount(resident, "bytes")} at the end`));
}

function startOverview() {
    showOrigin();
    showNotices();
    fill(byId("time-overview"), makeTimeHeadline(),
         ...makeRanking(rankTime(), "Put ", make("code", "wall_clock"),
                        " in a bundle to see where the time went."));
    fill(byId("memory-overview"), makeMemoryHeadline(),
         ...makeRanking(rankMemory(), "Put ", make("code", "peak_rss"),
                        " in a bundle to see which regions raise it."));
}
