// The flame graph: a block for each region, as wide as its share of the measure, under its parent.
"use strict";

/**
 * @typedef {{id: number, left: number, right: number, merged?: number}} Block `merged` small children of
 * `id`
 */

const NARROWEST_BLOCK = 3;

/**
 * @param {number} id
 * @returns {Description}
 */
function describeRegion(id) {
    const {measure} = state, {component} = measure;
    if (id === ROOT) return {title: labelOf(id), text: measure.name};
    const share = percent(measure.share(id));
    return {
        title: labelOf(id),
        text:
            joined(`${measure.name} ${figureText(id, component, measure.field)}`, share && `${share} of all`,
                   component.kind === "counter" && `self ${figureText(id, component, "self")}`,
                   counted(regions[id].count, "call"), ...remarksOn(id).map(({name}) => name)),
    };
}

class Flame {
    /** @param {HTMLElement} view */
    constructor(view) {
        /** @type {Map<number, number[]>} */
        this.sortedChildren = new Map();
        /** @type {Block[][]} */
        this.rows = [];
        // A row for the whole run would only repeat a lone top-level region.
        this.firstDepth = childrenOf(ROOT).length === 1 ? 1 : 0;
        this.leastRows = Math.min(6, depths.reduce((a, b) => Math.max(a, b)) + 1 - this.firstDepth);
        this.scroller = new Scroller(view, BLOCK_HEIGHT, () => this.draw());
        this.surface = new Surface(this.scroller.pane);
        this.listen(view);
        watch(["measure"], () => this.sortedChildren.clear());
        watch(["measure", "zoomed", "selected"], () => this.show());
        watch(["query", "isDark"], () => this.draw());
    }

    /** @param {HTMLElement} view */
    listen(view) {
        this.surface.showTips(point => {
            const block = this.blockAt(point);
            if (!block?.merged) return block && describeRegion(block.id);
            return {title: counted(block.merged, "small region"), text: `under ${labelOf(block.id)}`};
        });
        this.surface.canvas.addEventListener("click", event => {
            const id = this.blockAt(this.surface.pointOf(event))?.id;
            if (id !== undefined) update(id === ROOT ? {zoomed: id} : {zoomed: id, selected: id});
        });
        const zoomIn = () => update({zoomed: state.selected});
        const reset = () => update({zoomed: ROOT});
        byId("flame-reset").addEventListener("click", () => {
            reset();
            view.focus();
        });
        /** @type {(id: number | undefined) => void} */
        const go = id => {
            if (id !== undefined && id !== ROOT) select(id);
        };
        /** @type {(step: number) => void} */
        const goBeside = step => {
            const siblings = this.childrenOf(parentOf(state.selected));
            go(siblings[siblings.indexOf(state.selected) + step]);
        };
        onKeys(view, {
            ArrowUp: () => go(parentOf(state.selected)),
            ArrowDown: () => go(this.childrenOf(state.selected)[0]),
            ArrowLeft: () => goBeside(-1),
            ArrowRight: () => goBeside(1),
            Enter: zoomIn,
            "+": zoomIn,
            "-": () => update({zoomed: state.zoomed === ROOT ? ROOT : parentOf(state.zoomed)}),
            Escape: reset,
        });
    }

    /**
     * @param {number} id
     * @returns {number[]} those that have a width, widest first
     */
    childrenOf(id) {
        const {measure} = state;
        const children =
            this.sortedChildren.get(id) ?? childrenOf(id)
                                               .filter(child => measure.weight(child) > 0)
                                               .sort((a, b) => measure.weight(b) - measure.weight(a));
        this.sortedChildren.set(id, children);
        return children;
    }

    /**
     * @param {Block} parent
     * @returns {Block[]}
     */
    blocksUnder({id, left, right, merged}) {
        if (merged) return [];
        const {measure} = state, children = this.childrenOf(id), below = measure.childrenWeight(id);
        const scale = (right - left) / Math.max(measure.weight(id), below), end = left + below * scale;
        const blocks = [];
        for (const child of children) {
            const width = measure.weight(child) * scale;
            if (width < NARROWEST_BLOCK)
                return [...blocks, {id, left, right: end, merged: children.length - blocks.length}];
            blocks.push({id: child, left, right: left += width});
        }
        return blocks;
    }

    /** Its cost depends on the width and the depth, not on the number of regions. */
    layOut() {
        const right = this.scroller.view.clientWidth + 1;
        /** @type {Block[][]} */
        const rows = [ROOT, ...pathTo(state.zoomed)].map(id => [{id, left: 0, right}]);
        for (let row = rows[rows.length - 1]; (row = row.flatMap(block => this.blocksUnder(block))).length;)
            rows.push(row);
        this.rows = rows.slice(this.firstDepth);
        this.laidOutWidth = right - 1;
    }

    show() {
        this.layOut();
        const row = Math.min(depths[state.selected] - this.firstDepth + 1, this.rows.length - 1);
        const count = Math.max(this.rows.length, this.leastRows);
        // The selected region's children come into view with it.
        this.scroller.show(count, row);
        this.scroller.show(count, row - 1);
        tell(byId("flame-readout"), describeRegion(state.selected));
        byId("flame-reset").hidden = depths[state.zoomed] <= this.firstDepth;
    }

    /** @param {{x: number, y: number}} point */
    blockAt({x, y}) {
        const row = this.rows[Math.floor(this.scroller.top + y / BLOCK_HEIGHT)];
        return row?.find(({left, right}) => x >= left && x < right);
    }

    draw() {
        const {surface} = this, {measure} = state, {top} = this.scroller;
        surface.clear();
        if (surface.width !== this.laidOutWidth) this.layOut();
        if (!measure.weight(ROOT)) surface.write(`No region has any ${measure.name}.`, 5, BLOCK_HEIGHT * 1.5);
        let isAnyExceeded = false;
        for (const row of this.scroller.visibleRows()) {
            const y = Math.round((row - top) * BLOCK_HEIGHT);
            for (const block of this.rows[row] ?? []) {
                this.drawBlock(block, y);
                if (block.merged || !measure.isExceeded(block.id)) continue;
                const foot = y + BLOCK_HEIGHT - (block.id === state.selected ? 4 : 2);
                surface.line([block.left + 1, foot, block.right - 2, foot], "warning", [4, 3], 2);
                isAnyExceeded = true;
            }
        }
        byId("flame-legend").hidden = !isAnyExceeded;
    }

    /**
     * @param {Block} block
     * @param {number} y
     */
    drawBlock({id, left, right, merged}, y) {
        const {surface} = this, {measure, query, selected} = state;
        const isPlain = merged || id === ROOT || (query && !isMatch(id));
        const hidesMatch =
            merged && query && this.childrenOf(id).slice(-merged).some(child => query.leadsToMatch[child]);
        surface.block({
            left,
            right,
            y,
            colour: isPlain ? surface.themed(hidesMatch ? "found" : "well")
                            : surface.colourOf(regions[id].label),
            label: merged ? counted(merged, "small region") : labelOf(id),
            figure: merged || id === ROOT ? "" : figureText(id, measure.component, measure.field),
            isCurrent: !merged && id === selected,
        });
    }
}
