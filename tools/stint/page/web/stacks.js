// The stacks as two trees, top down and inverted, whose components are the weights.
"use strict";

/** @typedef {[sum: number, self: number, error?: number]} Places in `figures` from 1, or 0 for none */
/** @typedef {Places | 0 | 1} Cell 0 for a row without the weight, and 1 for the same as the row before */
/** @typedef {"topDown" | "inverted"} Direction */

/**
 * @typedef {object} StacksData
 * @property {(Omit<Component, "fields"> & Record<Direction, Cell[]>)[]} weights with a cell for each row
 * @property {number[]} topDown for each row: how far back its parent is, or 0; then its place in `names`
 * @property {number[]} inverted the same
 * @property {{name: string, fullName?: string, isRegion?: boolean}[]} names
 * @property {[value: number, text: string, share?: string][]} figures a value is as exact as its text
 */

class StackTree extends RegionTree {
    /**
     * @param {StacksData} data
     * @param {Direction} direction
     */
    constructor(data, direction) {
        const rows = data[direction];
        const regions = Array.from({length: rows.length / 2}, (_, id) => {
            const {name, fullName, isRegion} = data.names[rows[2 * id + 1]];
            return {
                parent: rows[2 * id] ? id - rows[2 * id] : undefined,
                name,
                fullName,
                isFunction: !isRegion
            };
        });
        super({regions, components: data.weights.map(weight => ({...weight, fields: ["sum"]}))});
        this.isOfStacks = true;
        this.isInverted = direction === "inverted";
        this.figures = data.figures;
        this.cells = data.weights.map(weight => {
            /** @type {Places | 0} */
            let last = 0;
            return weight[direction].map(cell => last = cell === 1 ? last : cell);
        });
    }

    /** @param {number} id */
    nameOf(id) { return this.regions[id]?.name ?? "All stacks"; }

    /**
     * @param {number} id
     * @param {Component} component
     * @returns {Metric | undefined}
     */
    metricOf(id, component) {
        const cell = this.cells[this.components.indexOf(component)][id];
        if (!cell) return undefined;
        const [sum, self, error] = cell.map(place => place ? this.figures[place - 1] : undefined);
        return {sum, self, error, share: sum?.[2]};
    }

    /**
     * @param {number} id
     * @param {Component} component
     */
    lists(id, component) { return !!this.cells[this.components.indexOf(component)][id]; }
}

const stackTrees =
    report.stacks ? [new StackTree(report.stacks, "topDown"), new StackTree(report.stacks, "inverted")] : [];
