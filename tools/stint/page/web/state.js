// What the views share: the measure, the selection, the zoom and the search.
"use strict";

/**
 * @typedef {{pattern: RegExp, matches: Set<number>, leadsToMatch: Uint8Array}} Query a match leads to itself
 */

/** @type {Component} in place of the first, for a profile in which none was available */
const NO_COMPONENT = {
    label: "figure",
    unit: "events",
    kind: "counter",
    available: false
};
const firstMeasure = measures.find(({component}) => component.label === "wall_clock") ?? measures[0];

const state = {
    measure: firstMeasure ?? new Measure(NO_COMPONENT, "sum"),
    selected: 0,
    /** The region that fills the flame graph. */
    zoomed: ROOT,
    /** @type {Query | undefined} */
    query: undefined,
    process: 0,
    /** The part of the run that the memory curve and the processes show. */
    span: {from: 0, to: 1},
    isDark: false,
};

/** @typedef {keyof typeof state} StateKey */
/** @type {{keys: StateKey[], react: () => void}[]} */
const watchers = [];

/**
 * Calls `react` now, and whenever one of the keys is set.
 * @param {StateKey[]} keys
 * @param {() => void} react
 */
function watch(keys, react) {
    watchers.push({keys, react});
    react();
}

/** @param {Partial<typeof state>} changes */
function update(changes) {
    Object.assign(state, changes);
    for (const {keys, react} of watchers)
        if (keys.some(key => key in changes)) react();
}

/**
 * Selects a region, and zooms out as far as is needed to see it.
 * @param {number} id
 */
function select(id) {
    const path = new Set(pathTo(id));
    let zoomed = state.zoomed;
    while (zoomed !== ROOT && !path.has(zoomed)) zoomed = parentOf(zoomed);
    update({selected: id, zoomed});
}

/** @type {(id: number) => boolean} */
const isMatch = id => !!state.query?.matches.has(id);

/** @param {string} text */
function search(text) {
    const literal = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    if (!literal) return update({query: undefined});
    const pattern = new RegExp(literal, "i"), matches = new Set(), leadsToMatch = new Uint8Array(ROOT + 1);
    for (let id = ROOT - 1; id >= 0; id--) {
        const found = pattern.test(regions[id].label);
        if (found) matches.add(id);
        if (found || leadsToMatch[id]) leadsToMatch[id] = leadsToMatch[parentOf(id)] = 1;
    }
    update({query: {pattern, matches, leadsToMatch}});
}

/**
 * Takes the reader from another part of the page to a region's row.
 * @param {number} id
 */
function showInTree(id) {
    select(id);
    byId("tree").focus({preventScroll: true});
    byId("regions").scrollIntoView({block: "nearest"});
}
