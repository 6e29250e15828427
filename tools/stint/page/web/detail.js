// The panel of the selected region: its laps' distribution, its spread, and all its components.
"use strict";

/** @type {(figures: [string, string][]) => HTMLElement} */
const makeFigures = figures =>
    make("dl.figures", ...figures.map(([name, text]) => make("div", make("dt", name), make("dd", text))));

/**
 * Draws the laps on a logarithmic axis, on which every bucket of the profile is about as wide.
 * @param {Surface} surface
 * @param {Metric} metric
 * @param {Unit} unit
 */
function drawLaps(surface, {histogram = [], min = 0, max = 0, p50, p99}, unit) {
    surface.clear();
    const {pen, width} = surface, ceiling = 16, floor = surface.height - 17;
    /** @type {(value: number) => number} */
    const scaled = value => Math.log1p(Math.max(0, value));
    /** @type {(value: number) => number} */
    const place = value => clamp((scaled(value) - scaled(min)) / (scaled(max) - scaled(min) || 1), 0, 1);
    // A bar narrower than two buckets would show gaps that are not in the laps.
    const barCount = clamp(Math.floor(Math.min((scaled(max) - scaled(min)) * 23, max - min + 1)), 1, 44);
    const bars = new Float64Array(barCount), barWidth = width / barCount;
    for (const [value, laps] of histogram)
        bars[Math.min(barCount - 1, Math.floor(place(value) * barCount))] += laps;
    const tallest = Math.max(...bars);
    pen.fillStyle = surface.themed(unit === "bytes" ? "memory" : "time");
    pen.globalAlpha = 0.7;
    bars.forEach((laps, bar) => {
        const height = laps && Math.max(2, laps / tallest * (floor - ceiling));
        pen.fillRect(bar * barWidth, floor - height, barWidth - 1, height);
    });
    pen.globalAlpha = 1;
    pen.font = `11px ${surface.themed("sans")}`;
    surface.line([0, floor, width, floor], "line");
    surface.write(amount(min, unit), 0, floor + 10);
    surface.write("log scale", width / 2, floor + 10, "quiet", "center");
    surface.write(amount(max, unit), width, floor + 10, "quiet", "right");
    let lastLabel = -Infinity;
    for (const [name, value] of Object.entries({p50, p99})) {
        if (value == null) continue;
        const x = place(value) * (width - 1), labelX = clamp(x, 11, width - 11);
        surface.line([x, ceiling - 3, x, floor], "ink", [2, 2]);
        if (labelX - lastLabel > 26) surface.write(name, lastLabel = labelX, 6, "ink", "center");
    }
}

/**
 * @param {string} member "thread", "rank" or "pid"
 * @param {Spread | undefined} spread
 * @param {Unit} unit
 * @returns {HTMLElement[]}
 */
function makeSpread(member, spread, unit) {
    if (!spread || spread.members < 2) return [];
    const {members, lowest, mean, highest, slowest = 0, imbalance} = spread;
    const title = `Over ${counted(members, member)}; highest on ${member} ${slowest}`;
    return [
        make("h3", title),
        makeFigures([
            ["lowest", amount(lowest, unit)],
            ["mean", amount(mean, unit)],
            ["highest", amount(highest, unit)],
            ["imbalance", percent(imbalance ?? NaN) || NOT_MEASURED],
        ]),
    ];
}

/**
 * @param {number} id
 * @returns {Remark[]} on the measure's figures
 */
function measureRemarks(id) {
    const {measure} = state, {remark, partial, unit} = measure.component;
    const {estimate, bound, sampled, laps = 0} = metricOf(id, measure.component) ?? {};
    const source = laps < regions[id].count ? counted(laps, "measured lap") : "part of the time";
    const exceeding =
        `Its children add up to ${amount(measure.childrenWeight(id), unit)}, more than it has itself: ` +
        "they ran on other threads, overlapped, or are estimates.";
    return [
        estimate && {name: "~ estimate", meaning: `Total and self are scaled up from ${source}.`},
        bound && {name: "≤ bound", meaning: "Laps of this per-process component overlapped."},
        sampled && {name: "≥ sampled", meaning: "The peak comes from readings, and may have been higher."},
        missesLaps(id, measure.component) &&
            {name: "≥ bound", meaning: "Some laps were measured only in part, or not at all."},
        measure.isExceeded(id) && {name: "exceeded", meaning: exceeding},
        partial && {name: "partial", meaning: "Some threads or runs could not measure this component."},
        remark && {name: "note", meaning: legible(remark)},
    ].flatMap(found => found || []);
}

/**
 * @param {number} id
 * @returns {Content[]}
 */
function makeOtherComponents(id) {
    const others =
        availableComponents.filter(other => other !== state.measure.component && metricOf(id, other));
    const rows = others.map(other => {
        const second = other.kind === "gauge" ? "peak" : "self";
        return make("tr", withAttributes(make("th", legible(other.label)), {scope: "row"}),
                    make("td.number", mainFields(other).includes("sum") && figureText(id, other, "sum")),
                    make("td.number.quiet", `${second} ${figureText(id, other, second)}`));
    });
    return rows.length ? [make("h3", "Other components"), make("table", ...rows)] : [];
}

function startDetail() {
    const chart = withAttributes(make("div.laps"), {role: "img", "aria-label": "Distribution of the laps"});
    const surface = new Surface(chart);
    const redraw = () => {
        const {component} = state.measure, metric = metricOf(state.selected, component);
        if (metric && chart.isConnected) drawLaps(surface, metric, component.unit);
    };
    new ResizeObserver(redraw).observe(chart);
    watch(["selected", "measure", "isDark"], () => {
        const {selected: id, measure: {component}} = state, metric = metricOf(id, component);
        const {count, overhead} = regions[id], laps = metric?.laps ?? 0;
        /** @type {Field[]} */
        const totals = component.kind === "gauge" ? mainFields(component) : ["sum", "self"];
        /** @type {Field[]} */
        const ofLaps = laps > 1 ? ["mean", "stddev", "min", "p50", "p99", "max"] : [];
        const fields = [...totals, ...ofLaps].filter(field => metric?.[field] != null);
        const remarks = [...remarksOn(id), ...measureRemarks(id)];
        const name = legible(component.label);
        fill(byId("detail"), make("p.path", pathText(pathTo(parentOf(id)))), make("h2", labelOf(id)),
             make("h3", joined(counted(count, "call"), metric ? name : `${name} was not measured here`,
                               metric && laps !== count && `${counted(laps, "lap")} measured`,
                               overhead && `overhead ~${amount(overhead, "ns")}`)),
             !!metric?.histogram?.length && chart,
             makeFigures(
                 fields.map(field => [fieldTitle(component, field), figureText(id, component, field)])),
             ...makeSpread("thread", metric?.threads, component.unit),
             ...makeSpread(profile.run.by_pid ? "pid" : "rank", metric?.ranks, component.unit),
             make("ul", ...remarks.map(remark => make("li", makeBadge(remark), remark.meaning))),
             ...makeOtherComponents(id));
        redraw();
    });
}
