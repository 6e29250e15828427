// Each region step by step, between calls of stint_mark, with those that drift most on top.
"use strict";

/**
 * @typedef {{name: string, id?: number, unit: Unit, isLevel?: boolean, values: () => number[]}} Track
 *          a value for each window: per step, or for a level at its end; NaN where there is none
 */

/** The rest of the run after the last mark is no step. */
const stepWindows =
    (profile.windows ??
     []).flatMap(({first_step: first = 0, steps, ...rest}) => steps ? [{...rest, first, steps}] : []);

/**
 * @param {number[]} values
 * @returns {{before: number, change: number}} from the median of the first quarter to that of the last
 */
function driftOf(values) {
    const quarter = Math.ceil(values.length / 4);
    /** @type {(part: number[]) => number} */
    const median = part => {
        const sorted = Float64Array.from(part).sort();
        return (sorted[(quarter - 1) >> 1] + sorted[quarter >> 1]) / 2;
    };
    const before = median(values.slice(0, quarter));
    return {before, change: values.length > 1 ? median(values.slice(-quarter)) - before : NaN};
}

/** @returns {Track[]} */
function wholeRunTracks() {
    /** @type {Track} */
    const duration = {
        name: "Whole step",
        unit: "ns",
        values: () => stepWindows.map(({start, end, steps}) => (end - start) / steps)
    };
    const levels = CURVES.filter(({field}) => stepWindows.some(window => window[field] != null));
    return [
        duration,
        ...levels.map(({field}) => /** @type {Track} */ ({
                          name: field === "resident" ? "Resident at its end" : "Live heap at its end",
                          unit: "bytes",
                          isLevel: true,
                          values: () => stepWindows.map(window => window[field] ?? NaN),
                      }))
    ];
}

/**
 * @param {Component} component
 * @returns {Track[]}
 */
function regionTracks({label, unit}) {
    /** @type {Map<number, [number, number][]>} */
    const sumsByRegion = new Map();
    stepWindows.forEach(({entries = [], steps}, index) => {
        for (const {region, component, sum} of entries) {
            if (component !== label) continue;
            if (!sumsByRegion.has(region)) sumsByRegion.set(region, []);
            sumsByRegion.get(region)?.push([index, sum / steps]);
        }
    });
    const tracks = [...sumsByRegion].map(([id, sums]) => {
        const values = () => {
            const all = stepWindows.map(() => 0);
            for (const [index, sum] of sums) all[index] += sum;
            return all;
        };
        const total = sums.reduce((all, [, sum]) => all + Math.abs(sum), 0);
        return {name: labelOf(id), id, unit, values, total, drift: Math.abs(driftOf(values()).change) || 0};
    });
    return tracks.sort((a, b) => b.drift - a.drift || b.total - a.total);
}

/**
 * @param {number[]} values
 * @param {number} cursor
 * @returns {SVGElement} a bar for each window, as wide as its steps
 */
function makeStepBars(values, cursor) {
    /** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
    const shape = (tag, attributes) =>
        withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
    const highest = values.reduce((most, value) => Math.max(most, value || 0), 0);
    const lowest = values.reduce((least, value) => Math.min(least, value || 0), 0);
    const gap = stepWindows.length > 150 ? 0 : 0.15;
    /** @type {(index: number, from?: number, to?: number) => string} */
    const bar = (index, from = 0, to = values[index] || 0) => {
        const {first, steps} = stepWindows[index], width = steps * (1 - gap);
        /** @type {(value: number) => number} */
        const yOf = value => (highest - value) / (highest - lowest || 1);
        return `M${first} ${yOf(from)}h${width}V${yOf(to)}h${- width}z`;
    };
    const {first} = stepWindows[0], last = stepWindows[stepWindows.length - 1];
    const viewBox = `${first} 0 ${last.first + last.steps - first} 1`;
    const chart = shape("svg", {viewBox, preserveAspectRatio: "none", "aria-hidden": "true"});
    chart.append(shape("path", {class: "cursor", d: bar(cursor, lowest, highest)}),
                 shape("path", {class: "values", d: values.map((_, index) => bar(index)).join("")}),
                 shape("path", {d: bar(cursor)}));
    return chart;
}

class Windows {
    /** @param {HTMLElement} view */
    constructor(view) {
        /** @type {Track[]} */
        this.tracks = [];
        this.cursor = stepWindows.length - 1;
        this.table =
            new Table(view, row => this.makeRow(this.tracks[row]), row => this.show(row, this.cursor));
        const open = () => {
            const {id} = this.tracks[this.table.current];
            if (id !== undefined) showInTree(id);
        };
        onKeys(view, {
            ArrowLeft: () => this.show(this.table.current, this.cursor - 1),
            ArrowRight: () => this.show(this.table.current, this.cursor + 1),
            Enter: open,
        });
        this.table.body.addEventListener("click", event => {
            this.show(Math.max(0, this.table.rowAt(event)), this.windowAt(event));
            if (event.detail === 2) open();
        });
        watch(["measure"], () => {
            const {component} = state.measure, tracks = regionTracks(component);
            const perStep = component.kind === "gauge" ? "change per step" : "per step";
            const what = tracks.length ? `${perStep}, by size of drift` : "was not recorded per step";
            fill(byId("windows-description"), component.available && `${legible(component.label)} ${what}`);
            this.tracks = [...wholeRunTracks(), ...tracks];
            this.show(0, this.cursor);
        });
    }

    /**
     * @param {MouseEvent} event
     * @returns {number} the window under the pointer, or else the current one
     */
    windowAt({clientX}) {
        const chart = this.table.body.querySelector("svg");
        if (!chart) return this.cursor;
        const {left, width} = chart.getBoundingClientRect(), box = chart.viewBox.baseVal;
        const step = box.x + (clientX - left) / width * box.width;
        const index = stepWindows.findIndex(({first, steps}) => step >= first && step < first + steps);
        return index < 0 ? this.cursor : index;
    }

    /**
     * @param {number} row
     * @param {number} cursor
     */
    show(row, cursor) {
        this.cursor = clamp(cursor, 0, stepWindows.length - 1);
        const {first, steps} = stepWindows[this.cursor];
        const total = stepWindows.reduce((sum, window) => sum + window.steps, 0);
        const range = steps > 1 ? `${first}–${first + steps - 1}` : String(first);
        fill(this.table.head, makeColumnHead("region"),
             makeColumnHead(make("small", "each row to its own scale"), counted(total, "step")),
             makeColumnHead(make("small", steps > 1 ? "mean of steps" : "step"), make("b", range)),
             makeColumnHead(make("small", "first to last quarter"), make("span", "drift")));
        this.table.show(this.tracks.length, row);
    }

    /** @param {Track} track */
    makeRow({name, id, unit, isLevel, values: valuesOf}) {
        const values = valuesOf(), {before, change} = driftOf(values);
        const mark = id === undefined ? "" : markOf(id, state.measure.component, "sum");
        /** @type {(value: number) => Figure} */
        const known = value => Number.isNaN(value) ? null : value;
        const ratio = change / Math.abs(before);
        const asRatio = !isLevel && Number.isFinite(ratio);
        const sign = Math.abs(ratio) < 0.001 ? "" : ratio < 0 ? "−" : "+";
        const drift = asRatio ? sign + percent(Math.abs(ratio)) : signedAmount(known(change), unit);
        const label = id === undefined ? [make("b.label", name)] : [
            makeDot(regions[id].label),
            make("span.label", name),
            depths[id] > 1 && make("small.quiet", `in ${labelOf(parentOf(id))}`),
        ];
        const row = make("div.row", make("div", ...label), make("div", makeStepBars(values, this.cursor)),
                         make("div", mark + amount(known(values[this.cursor]), unit)),
                         make(ratio > 0.2 ? "div.rising" : "div.quiet", drift));
        return withAttributes(row, {style: unit === "bytes" ? "--accent:var(--memory)" : undefined});
    }
}
