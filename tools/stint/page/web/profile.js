// The profile file that the page holds (docs/profile-format.md), and ways to walk its tree.
"use strict";

/**
 * @typedef {{members: number, lowest?: number, mean?: number, highest?: number, slowest?: number,
 *     imbalance?: number}} Spread
 *
 * @typedef {{laps: number, sum?: number, self?: number, min?: number, max?: number, mean?: number,
 *     stddev?: number, p50?: number, p99?: number, peak?: number, estimate?: boolean, bound?: boolean,
 *     partial?: boolean, sampled?: boolean, histogram?: [number, number][], threads?: Spread,
 *     ranks?: Spread}} Metric
 *
 * @typedef {{id: number, parent: number | null, label: string, count: number, threads: number, open: number,
 *     unfinished: number, ranks?: number, async?: boolean, overhead?: number,
 *     metrics: Record<string, Metric>}} Region
 *
 * @typedef {{label: string, description?: string, unit: Unit, kind: "counter" | "gauge", available: boolean,
 *     reason?: string, remark?: string, partial?: boolean}} Component
 *
 * @typedef {{command?: string[], pid?: Figure, host?: string, rank?: Figure, ended: string, signal?: Figure,
 *     total?: {wall?: Figure, user?: Figure, system?: Figure}, outside?: Figure, overhead?: Figure,
 *     status?: Figure, outside_is_bound?: boolean, notes?: string[], runs?: number, by_pid?: boolean}} Run
 *
 * @typedef {{time: number, resident?: Figure, heap_live?: Figure, region?: number}} Point
 *
 * @typedef {{first_step?: number, steps?: number, start: number, end: number, resident?: Figure,
 *     heap_live?: Figure, entries?: {region: number, component: string, sum: number}[]}} StepWindow
 *
 * @typedef {{pid: number, name: string, command: string[], start: number, end: number, cpu?: Figure,
 *     peak_rss?: Figure, exact?: boolean, running?: boolean}} Process
 *
 * @typedef {{run: Run, components: Component[], regions: Region[], series?: Point[], windows?: StepWindow[],
 *     memory?: {peak?: Figure, resident?: Figure, peak_region?: number, peak_region_certainty?: string},
 *     heap?: {peak_live?: Figure, peak_tolerance?: Figure}, heap_reason?: string, processes?: Process[],
 *     concurrent_peak?: {rss?: Figure, pss?: Figure, time?: Figure},
 *     jobs?: {count: number, largest_j?: Figure, memory?: Figure}}} Profile
 */

/** @type {Profile} */
const profile = JSON.parse(byId("profile").textContent ?? "");
const regions = profile.regions;
const processes = profile.processes ?? [];
const runCount = profile.run.runs ?? 1;

/** Stands for the whole run: the parent of the top-level regions. */
const ROOT = regions.length;

/** @type {(id: number) => number} */
const parentOf = id => regions[id].parent ?? ROOT;

/** @type {(id: number) => string} */
const labelOf = id => id === ROOT ? "All regions" : legible(regions[id].label);

/** The root has depth 0. */
const depths = new Uint32Array(ROOT + 1);
/** @type {(number[] | undefined)[]} */
const childLists = new Array(ROOT + 1);
for (let id = 0; id < ROOT; id++) {
    depths[id] = depths[parentOf(id)] + 1;
    (childLists[parentOf(id)] ??= []).push(id);
}

/** @type {(id: number) => number[]} */
const childrenOf = id => childLists[id] ?? [];

/**
 * @param {number} id
 * @returns {number[]} from a top-level region down to this one
 */
function pathTo(id) {
    const path = [];
    for (; id !== ROOT; id = parentOf(id)) path.push(id);
    return path.reverse();
}

/**
 * @param {number[]} path
 * @returns {string} without the middle of a long one
 */
function pathText(path) {
    const labels = path.map(labelOf);
    if (labels.length > 7) labels.splice(2, labels.length - 6, `… ${labels.length - 6} more`);
    return labels.join(" › ");
}

/**
 * @param {number} id
 * @param {Component} component
 * @returns {Metric | undefined}
 */
function metricOf(id, {label}) {
    const metrics = regions[id]?.metrics;
    return metrics && Object.hasOwn(metrics, label) ? metrics[label] : undefined;
}
