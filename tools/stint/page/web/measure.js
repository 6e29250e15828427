// What regions can be sized by, and the marks that say how far a figure can be trusted.
"use strict";

/** @typedef {"sum" | "self" | "peak" | "min" | "max" | "mean" | "stddev" | "p50" | "p99"} Field */

/** @type {(component: Component, field: Field) => string} */
const fieldTitle = ({kind}, field) => field !== "sum" ? field : kind === "gauge" ? "change" : "total";

/**
 * Whether some of the region's laps were measured in part, or by other components only.
 * @param {number} id
 * @param {Component} component
 * @returns {boolean}
 */
function missesLaps(id, component) {
    const {laps: own, partial} = metricOf(id, component) ?? {};
    return !!own && component.kind === "counter" &&
           (partial || Object.values(regions[id].metrics).some(({laps}) => laps > own));
}

/**
 * Bounds on both sides at once are no bound, but an estimate.
 * @type {(a: string, b: string) => string}
 */
const bothMarks = (a, b) => a && b && a !== b ? "~" : a || b;

/**
 * @param {number} id
 * @param {Component} component
 * @param {Field} field
 * @returns {string}
 */
function markOf(id, component, field) {
    const metric = metricOf(id, component);
    if (metric?.[field] == null) return "";
    if (field === "peak") return metric.sampled ? "≥" : "";
    if (field !== "sum" && field !== "self") return metric.partial && field !== "stddev" ? "≥" : "";
    const isBound = metric.bound && (metric[field] || component.kind === "gauge");
    return metric.estimate ? "~" : bothMarks(isBound ? "≤" : "", missesLaps(id, component) ? "≥" : "");
}

/**
 * @param {number} id
 * @param {Component} component
 * @param {Field} field
 * @returns {string} the figure with its mark, and with its sign if it is a gauge's change
 */
function figureText(id, component, field) {
    const metric = metricOf(id, component);
    const isChange = component.kind === "gauge" && field !== "peak" && field !== "stddev";
    return markOf(id, component, field) + (isChange ? signedAmount : amount)(metric?.[field], component.unit);
}

/** A counter's sum, or a gauge's growth or peak. */
class Measure {
    /**
     * @param {Component} component
     * @param {"sum" | "peak"} field
     */
    constructor(component, field) {
        this.component = component;
        this.field = field;
        this.isGrowth = component.kind === "gauge" && field === "sum";
        this.name = legible(component.label) + (this.isGrowth ? " growth" : field === "peak" ? " peak" : "");
        /** @type {{own: Float64Array, below: Float64Array} | undefined} */
        this.weighed = undefined;
    }

    /** Regions that lack the figure stand for their children, so that those can still be seen. */
    weigh() {
        const own = new Float64Array(ROOT + 1), below = new Float64Array(ROOT + 1);
        const highest = new Float64Array(ROOT + 1);
        for (let id = ROOT - 1; id >= 0; id--) {
            const value = metricOf(id, this.component)?.[this.field], parent = parentOf(id);
            own[id] = Math.max(0, value ?? (this.field === "peak" ? highest : below)[id]);
            // What a child took, its parent may have given back.
            if (this.isGrowth) own[id] = Math.max(own[id], below[id]);
            below[parent] += own[id];
            highest[parent] = Math.max(highest[parent], own[id]);
        }
        own[ROOT] = (this.field === "peak" ? highest : below)[ROOT];
        return {own, below};
    }

    /** @param {number} id */
    weight(id) { return (this.weighed ??= this.weigh()).own[id]; }

    /** @param {number} id */
    childrenWeight(id) { return (this.weighed ??= this.weigh()).below[id]; }

    /**
     * Whether the children add up to more than the region, by more than rounding can explain.
     * @param {number} id
     */
    isExceeded(id) { return this.field === "sum" && this.childrenWeight(id) > this.weight(id) * 1.01; }

    /**
     * @param {number} id
     * @returns {number} of all regions' figure; NaN where the region has none
     */
    share(id) {
        const value = metricOf(id, this.component)?.[this.field];
        return value == null || value < 0 ? NaN : value / this.weight(ROOT);
    }
}

const availableComponents = profile.components.filter(component => component.available);

/**
 * The sum of processes' peaks is no change in memory, so a command's gauges have only their peak.
 * @type {(component: Component) => ("sum" | "peak")[]}
 */
const mainFields = ({kind}) => kind === "counter" ? ["sum"] : processes.length ? ["peak"] : ["sum", "peak"];

const measures = availableComponents.flatMap(
    component => mainFields(component).map(field => new Measure(component, field)));

/** @type {(label: string) => Component | undefined} */
const componentNamed = label => availableComponents.find(component => component.label === label);

/** @typedef {{name: string, meaning: string, isWarning?: boolean}} Remark */

/**
 * @param {number} id
 * @returns {Remark[]} what a reader must know before trusting the region's row
 */
function remarksOn(id) {
    const {count, open, unfinished, threads, ranks = 0, overhead = 0, async: isAsync} = regions[id];
    const clock = componentNamed("wall_clock");
    const wall = clock && metricOf(id, clock)?.sum;
    /** @type {Remark[]} */
    const remarks = [];
    /** @type {(applies: unknown, name: string, meaning: string, isWarning?: boolean) => unknown} */
    const add = (applies, name, meaning, isWarning) => applies && remarks.push({name, meaning, isWarning});
    add(open, "open", `${counted(open, "lap")} still running, counted with the time so far.`, true);
    add(unfinished, "unfinished", `${counted(unfinished, "lap")} never stopped, and not in these figures.`,
        true);
    add(wall && overhead > wall / 10, "overhead",
        `About ${amount(Math.min(overhead, wall ?? 0), "ns")} of its time is stint's own.`, true);
    add(!count, "not run", "It only holds the place of the regions under it.");
    add(isAsync && !processes.length, "async", "Some laps ran beside its parent instead of inside it.");
    add(ranks > 1, counted(ranks, "rank"), "Their sums are added up.");
    add(threads > Math.max(1, ranks), counted(threads, "thread"), "Their per-thread sums are added up.");
    return remarks;
}

/** @type {(remark: Remark) => HTMLElement} */
const makeBadge = ({name, meaning, isWarning}) =>
    withAttributes(make(isWarning ? "span.badge.warning" : "span.badge", name), {title: meaning});
