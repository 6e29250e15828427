// Which regions the tree lists, and in what order, as it is expanded, searched and sorted.
"use strict";

class Outline {
    /** @param {(id: number) => boolean} startsExpanded */
    constructor(startsExpanded) {
        this.measure = state.measure;
        this.expanded = Uint8Array.from(tree.regions, (_, id) => Number(startsExpanded(id)));
        /** What was expanded before a search, which gets it back. */
        this.browsed = this.expanded;
        /** @type {Uint8Array | undefined} during a search: the matches and the regions above them */
        this.kept = undefined;
        /** @type {(a: number, b: number) => number} */
        this.compare = () => 0;
        /** @type {Map<number, number[]>} */
        this.sortedChildren = new Map();
        /** @type {number[]} */
        this.rows = [];
        /** Each listed region's place among its siblings, from 1. */
        this.places = new Uint32Array(tree.root);
    }

    /** @param {(a: number, b: number) => number} compare */
    sortBy(compare) {
        this.compare = compare;
        this.sortedChildren.clear();
    }

    /** @param {Uint8Array | undefined} kept */
    filterBy(kept) {
        this.sortedChildren.clear();
        this.kept = kept;
        this.expanded = kept ? new Uint8Array(tree.root + 1) : this.browsed;
        for (let id = 0; kept && id < tree.root; id++) this.expanded[tree.parentOf(id)] |= kept[id];
    }

    /**
     * During a search, a match that leads to no other match can still be opened to see all of its children.
     * @param {number} id
     * @returns {number[]}
     */
    childrenOf(id) {
        let children = this.sortedChildren.get(id);
        if (children) return children;
        const {kept} = this;
        const listed = tree.childrenOf(id).filter(child => this.measure.lists(child));
        children = listed.filter(child => !kept || kept[child]);
        if (!children.length && id !== tree.root) children = listed;
        this.sortedChildren.set(id, children.sort(this.compare));
        return children;
    }

    /** @param {number} id */
    hasChildren(id) { return tree.childrenOf(id).some(child => this.measure.lists(child)); }

    /** @param {number} id */
    expandAll(id) {
        for (const pending = [id]; pending.length;) {
            const next = /** @type {number} */ (pending.pop());
            this.expanded[next] = 1;
            for (const child of tree.childrenOf(next)) pending.push(child);
        }
    }

    /**
     * @param {number} id
     * @returns {boolean} whether any region above it had to be expanded
     */
    expandAbove(id) {
        const collapsed = tree.pathTo(tree.parentOf(id)).filter(above => !this.expanded[above]);
        for (const above of collapsed) this.expanded[above] = 1;
        return collapsed.length > 0;
    }

    /**
     * @param {(id: number) => unknown} isOpen
     * @returns {number[]} the regions that would be listed, in order
     */
    walk(isOpen) {
        const rows = [];
        for (const pending = [tree.root]; pending.length;) {
            const id = /** @type {number} */ (pending.pop());
            if (id !== tree.root) rows.push(id);
            if (id !== tree.root && !(isOpen(id) && tree.childLists[id])) continue;
            const children = this.childrenOf(id);
            for (let place = children.length; place > 0; place--) {
                this.places[children[place - 1]] = place;
                pending.push(children[place - 1]);
            }
        }
        return rows;
    }

    /** Works out `rows` again. */
    list() { this.rows = this.walk(id => this.expanded[id]); }
}
