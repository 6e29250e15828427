// The call tree as a table: its columns, its rows, and the keys and clicks that work it.
"use strict";

/**
 * @typedef {{title: string, subtitle?: string, width: string, figureOf?: (id: number) => Figure,
 *            cell: (id: number) => Content[]}} Column one without `figureOf` sorts by label
 */

const LABEL_ORDER = new Intl.Collator("en", {numeric: true});
const LABEL_WIDTH = "min(250px, 50vw)";
const SHARE_COLUMN = 1;

/**
 * @param {Component} component
 * @param {Field} field
 * @returns {Column}
 */
function figureColumn(component, field) {
    return {
        title: fieldTitle(component, field),
        subtitle: legible(component.label),
        width: `${clamp(component.label.length * 6 + 18, 82, 130)}px`,
        figureOf: id => metricOf(id, component)?.[field],
        cell: id => [figureText(id, component, field)],
    };
}

/**
 * @param {number} id
 * @returns {Content[]}
 */
function labelCell(id) {
    const label = labelOf(id), found = state.query?.pattern.exec(label);
    const start = found?.index ?? 0, end = start + (found?.[0].length ?? 0);
    const parts = [label.slice(0, start), !!found && make("mark", found[0]), label.slice(end)];
    const name = withAttributes(make("span.label", ...parts), {title: label});
    return [make("span.twist"), makeDot(regions[id].label), name, ...remarksOn(id).map(makeBadge)];
}

/**
 * @param {Measure} measure
 * @returns {Column[]} the measure's figures, then the main ones of every other component
 */
function columnsFor(measure) {
    const {component, field} = measure;
    /** @type {Field[]} */
    const fields = component.kind === "counter"
                       ? ["sum", "self", "mean"]
                       : [field, ...mainFields(component).filter(other => other !== field)];
    /** @type {Column} */
    const share = {
        title: "share",
        width: "104px",
        figureOf: id => metricOf(id, component)?.[field] ?? (measure.weight(id) || null),
        cell: id => [makeBar(measure.share(id)), make("span.share", percent(measure.share(id)))],
    };
    /** @type {Column} */
    const calls = {
        title: "calls",
        width: "72px",
        figureOf: id => regions[id].count,
        cell: id => [amount(regions[id].count, "events")]
    };
    const others = availableComponents.filter(other => other !== component)
                       .flatMap(other => mainFields(other).map(name => figureColumn(other, name)));
    const own = fields.map(name => figureColumn(component, name));
    return [{title: "region", width: LABEL_WIDTH, cell: labelCell}, share, ...own, calls, ...others];
}

class Tree {
    /** @param {HTMLElement} view */
    constructor(view) {
        const {measure} = state;
        this.view = view;
        this.outline = new Outline(id => ROOT <= 100 || measure.weight(id) >= measure.weight(ROOT) / 50);
        this.table = new Table(view, (row, visible) => this.makeRow(row, visible),
                               row => select(this.outline.rows[row]));
        /** @type {Column[]} */
        this.columns = [];
        this.order = {column: SHARE_COLUMN, isReversed: false};
        this.listen();
        watch(["measure"], () => {
            this.columns = columnsFor(state.measure);
            this.sort(SHARE_COLUMN, false);
        });
        watch(["query"], () => this.filter());
        watch(["selected"], () => this.reveal());
    }

    listen() {
        const {outline, table} = this;
        /** @type {(id: number, isExpanded: boolean) => void} */
        const expand = (id, isExpanded) => {
            outline.expanded[id] = Number(isExpanded);
            this.relist();
        };
        /** @type {(id: number) => boolean} */
        const isOpen = id => !!(childLists[id] && outline.expanded[id]);
        onKeys(this.view, {
            ArrowLeft: () => {
                if (isOpen(state.selected))
                    expand(state.selected, false);
                else if (depths[state.selected] > 1)
                    select(parentOf(state.selected));
            },
            ArrowRight: () => isOpen(state.selected) ? select(outline.childrenOf(state.selected)[0])
                                                     : expand(state.selected, true),
            " ": () => expand(state.selected, !isOpen(state.selected)),
            "*": () => {
                outline.expandAll(state.selected);
                this.relist();
            },
            Enter: () => update({zoomed: state.selected}),
            s: () => this.sort((this.order.column + 1) % this.columns.length, false),
            r: () => this.sort(this.order.column, !this.order.isReversed),
        });
        table.body.addEventListener("click", event => {
            const id = outline.rows[table.rowAt(event)];
            if (id === undefined) return;
            select(id);
            if (event.detail === 2 || /** @type {Element} */ (event.target).matches(".twist"))
                expand(id, !isOpen(id));
        });
        onKeys(byId("search"), {
            Enter: () => this.selectNextMatch(),
            ArrowDown: () => this.view.focus(),
        });
    }

    /**
     * Labels go from A to Z and figures from the largest down, unless reversed. Missing figures come last.
     * @param {number} column
     * @param {boolean} isReversed
     */
    sort(column, isReversed) {
        const {figureOf} = this.columns[column], sign = isReversed ? -1 : 1;
        this.order = {column, isReversed};
        if (figureOf) {
            const keys =
                Float64Array.from(regions, ({id}) => sign * (figureOf(id) ?? -sign * Number.MAX_VALUE));
            this.outline.sortBy((a, b) => keys[b] - keys[a]);
        } else {
            this.outline.sortBy((a, b) => sign * LABEL_ORDER.compare(regions[a].label, regions[b].label));
        }
        this.showHead();
        this.relist();
    }

    showHead() {
        const {columns, order, view, table} = this;
        const widths = columns.map(({width}) => width);
        view.style.setProperty("--columns", ["minmax(0, 1fr)", ...widths.slice(1)].join(" "));
        view.style.setProperty("--least-width", `calc(${widths.join(" + ")})`);
        fill(table.head, ...columns.map(({title, subtitle, figureOf}, index) => {
            const head = makeColumnHead(subtitle && make("small", subtitle), make("span", title));
            const isSorted = index === order.column;
            head.addEventListener("click", () => this.sort(index, isSorted && !order.isReversed));
            const direction = !figureOf === order.isReversed ? "descending" : "ascending";
            return withAttributes(head, {"aria-sort": isSorted ? direction : undefined});
        }));
        // The keys reach columns that are scrolled out of sight.
        const sorted = table.head.children[order.column].getBoundingClientRect();
        const overhang = sorted.right - view.getBoundingClientRect().left - view.clientWidth;
        view.scrollLeft = order.column <= SHARE_COLUMN ? 0 : view.scrollLeft + Math.max(0, overhang);
    }

    filter() {
        const count = state.query?.matches.size ?? 0;
        this.outline.filterBy(state.query?.leadsToMatch);
        fill(byId("matches"), state.query && counted(count, "match", "matches"));
        if (!state.query) this.outline.expandAbove(state.selected);
        this.relist();
        if (count && !isMatch(state.selected)) select(this.outline.rows.find(isMatch) ?? state.selected);
    }

    selectNextMatch() {
        const {rows} = this.outline, {current} = this.table;
        const next = rows.find((id, row) => row > current && isMatch(id)) ?? rows.find(isMatch);
        if (next !== undefined) select(next);
    }

    /** A region that was chosen elsewhere ends a search that hides it. */
    reveal() {
        if (this.outline.expandAbove(state.selected)) this.outline.list();
        const row = this.outline.rows.indexOf(state.selected);
        if (row >= 0) return this.table.show(this.outline.rows.length, row);
        /** @type {HTMLInputElement} */ (byId("search")).value = "";
        search("");
    }

    relist() {
        this.outline.list();
        this.table.show(this.outline.rows.length, this.outline.rows.indexOf(state.selected));
    }

    /**
     * @param {number} row
     * @param {number[]} visible
     */
    makeRow(row, visible) {
        const {rows, expanded, places} = this.outline, id = rows[row];
        const cells = this.columns.map(({cell}) => make("div", ...cell(id)));
        // Deep in the tree, indentation counts from the shallowest row in view, and a number gives the depth.
        const levels = visible.map(other => depths[rows[other]]), deepest = Math.max(...levels);
        const base = deepest > 10 ? Math.min(...levels) : 1;
        const step = Math.min(14, Math.min(100, this.view.clientWidth / 8) / (deepest - base || 1));
        cells[0].style.paddingLeft = `${6 + (depths[id] - base) * step}px`;
        if (deepest > 10)
            cells[0].prepend(withAttributes(make("small.quiet", String(depths[id])), {title: "depth"}));
        return withAttributes(make("div.row", ...cells), {
            "aria-level": depths[id],
            "aria-posinset": places[id],
            "aria-setsize": this.outline.childrenOf(parentOf(id)).length,
            "aria-expanded": childLists[id] && !!expanded[id],
        });
    }
}
