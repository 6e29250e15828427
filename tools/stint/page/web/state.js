// What the views share: the measure, the selection, the zoom and the search.
"use strict";

/**
 * @typedef {{pattern: RegExp, matches: Set<number>, leadsToMatch: Uint8Array}} Query a match leads to itself
 */

/** @type {Component} in place of the first, for a profile in which none was available */
const NO_COMPONENT = {
    name: "figure",
    whole: 0,
    fields: []
};
const regionMeasures = measures.filter(({tree}) => tree === mainTree);
const mainMeasure = regionMeasures.find(({component}) => component.leads) ?? regionMeasures[0] ??
                    new Measure(mainTree, NO_COMPONENT, "sum");
const firstMeasure = measures.find(({tree, component}) => tree.isOfStacks && component.leads) ?? mainMeasure;

/** The tree of the current measure, in which `state` counts regions. */
let tree = firstMeasure.tree;

const state = {
    measure: firstMeasure,
    selected: 0,
    /** The region that fills the flame graph. */
    zoomed: tree.root,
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
    const path = new Set(tree.pathTo(id));
    let zoomed = state.zoomed;
    while (zoomed !== tree.root && !path.has(zoomed)) zoomed = tree.parentOf(zoomed);
    update(zoomed === state.zoomed ? {selected: id} : {selected: id, zoomed});
}

/** @type {(id: number) => boolean} */
const isMatch = id => !!state.query?.matches.has(id);

/** @param {string} text */
function search(text) {
    const literal = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    if (!literal) return update({query: undefined});
    const pattern = new RegExp(literal, "i"), matches = new Set(),
          leadsToMatch = new Uint8Array(tree.root + 1);
    for (let id = tree.root - 1; id >= 0; id--) {
        if (!state.measure.lists(id)) continue;
        const found = pattern.test(tree.fullNameOf(id)) || pattern.test(tree.nameOf(id));
        if (found) matches.add(id);
        if (found || leadsToMatch[id]) leadsToMatch[id] = leadsToMatch[tree.parentOf(id)] = 1;
    }
    update({query: {pattern, matches, leadsToMatch}});
}

/**
 * Follows the heaviest children while they matter, and no deeper than the flame graph shows at first. Stacks
 * begin with frames that all of them share, and it goes to the last of those.
 * @param {Measure} measure
 * @returns {number}
 */
function firstSelection(measure) {
    /** @type {(id: number) => number} */
    const heaviestUnder = id =>
        tree.childrenOf(id)
            .filter(child => measure.lists(child))
            .reduce((best, child) => measure.weight(child) > measure.weight(best) ? child : best);
    let id = heaviestUnder(tree.root);
    while (!tree.isInverted && measure.childrenWeight(id) > 0) {
        const child = heaviestUnder(id), weight = measure.weight(child);
        const matters = tree.isOfStacks ? weight > 0.9 * measure.weight(tree.root)
                                        : tree.depths[id] < 6 && weight > measure.weight(id) / 4;
        if (!matters) break;
        id = child;
    }
    return id;
}

/** @param {Measure} measure */
function chooseMeasure(measure) {
    if (measure.tree === tree && !tree.isOfStacks) return update({measure});
    tree = measure.tree;
    update({measure, selected: firstSelection(measure), zoomed: tree.root, query: undefined});
    search(/** @type {HTMLInputElement} */ (byId("search")).value);
}

/** Turns the stacks over, and stays on the selected function if it is at the top of the inverted ones. */
function invert() {
    const other = tree.isOfStacks && stacksMeasure(state.measure.name, !tree.isInverted);
    if (!other) return;
    const name = tree.fullNameOf(state.selected);
    chooseMeasure(other);
    const same = tree.childrenOf(tree.root).find(id => other.lists(id) && tree.fullNameOf(id) === name);
    if (tree.isInverted && same !== undefined) select(same);
}

/**
 * Takes the reader from another part of the page to a row.
 * @param {number} id
 * @param {Measure} measure of the row's tree
 */
function showInTree(id, measure = tree === mainTree ? state.measure : mainMeasure) {
    if (measure !== state.measure) chooseMeasure(measure);
    byId("tree").focus({preventScroll: true});
    byId("regions").scrollIntoView({block: "nearest"});
    select(id);
}
