// Memory over time, above bands that name the regions that were open at each sample.
"use strict";

const CURVE_TOP = 22, CURVE_FLOOR = 180, BANDS_TOP = CURVE_FLOOR + 28, MOST_BANDS = 4;

/** @type {{field: "resident" | "heap_live", name: string, colour: string}[]} */
const CURVES = [
    {
        field: "resident",
        name: processes.length > 1 ? "resident, all processes" : "resident",
        colour: "memory"
    },
    {field: "heap_live", name: "live heap", colour: "heap"},
];

/** @typedef {{id: number, start: number, end: number}} Stretch */

/** @returns {Stretch[][]} a band for each of the outer levels of open regions; the last has the innermost */
function findBands() {
    const paths = new Map(series.map(({region = ROOT}) => [region, [ROOT]]));
    for (const id of paths.keys()) paths.set(id, pathTo(id));
    /** @type {Stretch[][]} */
    const bands = [];
    series.forEach(({time, region = ROOT}, i) => {
        const path = paths.get(region) ?? [];
        const shown = path.length > MOST_BANDS ? [...path.slice(0, MOST_BANDS - 1), region] : path;
        const start = (time + (series[i - 1]?.time ?? time)) / 2,
              end = (time + (series[i + 1]?.time ?? time)) / 2;
        shown.forEach((id, level) => {
            const band = bands[level] ??= [], last = band.at(-1);
            if (last?.id === id && last.end === start)
                last.end = end;
            else
                band.push({id, start, end});
        });
    });
    return bands;
}

class MemoryChart {
    /** @param {HTMLElement} view */
    constructor(view) {
        this.curves = CURVES.filter(({field}) => series.some(point => point[field] != null));
        this.bands = findBands();
        this.peak = series.reduce(
            (best, point, i) => (point.resident ?? 0) > (series[best].resident ?? 0) ? i : best, 0);
        this.cursor = this.peak;
        /** @type {{from: number, to: number} | undefined} in pixels */
        this.drag = undefined;
        this.surface = new Surface(view);
        view.style.height = `${BANDS_TOP + this.bands.length * BLOCK_HEIGHT}px`;
        fill(byId("memory-legend"),
             ...this.curves.map(({name, colour}) => withAttributes(make("span", name),
                                                                   {style: `--accent:var(--${colour})`})));
        this.listenToKeys(view);
        this.listenToPointer();
        new ResizeObserver(() => update({span: state.span})).observe(view);
        watch(["span", "selected", "isDark"], () => this.draw());
        this.moveTo(this.peak);
    }

    /** @param {HTMLElement} view */
    listenToKeys(view) {
        const zoomKeys = timeAxis.zoomKeys(() => series[this.cursor]?.time ?? 0);
        const stride = () =>
            Math.ceil((this.pointAt(state.span.to) - this.pointAt(state.span.from) + 1) / 10);
        onKeys(view, {
            ...zoomKeys,
            ArrowLeft: () => this.moveTo(this.cursor - 1),
            ArrowRight: () => this.moveTo(this.cursor + 1),
            PageUp: () => this.moveTo(this.cursor - stride()),
            PageDown: () => this.moveTo(this.cursor + stride()),
            Home: () => this.moveTo(0),
            End: () => this.moveTo(Infinity),
            Enter: () => {
                const region = series[this.cursor]?.region;
                if (region != null) showInTree(region);
            },
        });
        byId("memory-reset").addEventListener("click", () => {
            zoomKeys.Escape();
            view.focus();
        });
    }

    listenToPointer() {
        const {surface} = this, {canvas} = surface;
        surface.showTips(point => {
            const stretch = this.stretchAt(point);
            if (stretch) return describeRegion(stretch.id);
            return series.length ? this.describe(this.pointAt(timeAxis.timeAt(point.x))) : undefined;
        });
        canvas.addEventListener("pointerdown", event => {
            if (event.button) return;
            const {x} = surface.pointOf(event);
            this.drag = {from: x, to: x};
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", event => {
            if (!this.drag) return;
            this.drag.to = surface.pointOf(event).x;
            this.draw();
        });
        canvas.addEventListener("pointercancel", () => this.drag = undefined);
        canvas.addEventListener("pointerup", event => {
            if (!this.drag) return;
            const from = timeAxis.timeAt(this.drag.from), to = timeAxis.timeAt(this.drag.to);
            const isClick = Math.abs(this.drag.to - this.drag.from) < 5;
            const stretch = this.stretchAt(surface.pointOf(event));
            this.drag = undefined;
            if (!isClick)
                timeAxis.centre((from + to) / 2, Math.abs(to - from));
            else if (stretch)
                showInTree(stretch.id);
            else
                this.moveTo(this.pointAt(to));
        });
    }

    /**
     * @param {number} time
     * @returns {number} the index of the nearest sample
     */
    pointAt(time) {
        const after = series.findIndex(point => point.time >= time);
        if (after <= 0) return after ? series.length - 1 : 0;
        return series[after].time - time < time - series[after - 1].time ? after : after - 1;
    }

    /** @param {{x: number, y: number}} point */
    stretchAt({x, y}) {
        const time = timeAxis.timeAt(x);
        return this.bands[Math.floor((y - BANDS_TOP) / BLOCK_HEIGHT)]?.find(({start, end}) =>
                                                                                start <= time && time <= end);
    }

    /**
     * @param {number} index
     * @returns {Description}
     */
    describe(index) {
        const point = series[index], {time, region} = point;
        const alive = processes.filter(({start, end}) => start <= time && time <= end).length;
        const where = processes.length ? counted(alive, "process", "processes") : "outside any region";
        return {
            title: `At ${amount(time, "ns")}`,
            text: joined(...this.curves.map(({field, name}) => `${name} ${amount(point[field], "bytes")}`),
                         region == null ? where : `in ${pathText(pathTo(region))}`),
        };
    }

    /** @param {number} index */
    moveTo(index) {
        if (!series.length) return;
        this.cursor = clamp(index, 0, series.length - 1);
        timeAxis.reveal(series[this.cursor].time);
        tell(byId("curve-readout"), this.describe(this.cursor));
        this.draw();
    }

    draw() {
        const {surface} = this, {pen} = surface, {from, to} = state.span;
        surface.clear();
        timeAxis.right = surface.width - AXIS_RIGHT;
        byId("memory-reset").hidden = to - from >= wholeSpan.to;
        drawTimeTicks(surface, CURVE_FLOOR);
        if (!series.length)
            return surface.write("No sample of memory was taken.", AXIS_LEFT, CURVE_FLOOR - 20);

        const points = series.slice(Math.max(0, this.pointAt(from) - 1), this.pointAt(to) + 2);
        const highest =
            points.reduce((most, point) => Math.max(most, point.resident ?? 0, point.heap_live ?? 0), 1024);
        /** @type {(bytes: number) => number} */
        const yOf = bytes => CURVE_FLOOR - bytes / highest * (CURVE_FLOOR - CURVE_TOP);
        const unit = 1024 ** Math.floor(Math.log2(highest / 4) / 10);
        const step = roundStep(highest / 4 / unit) * unit;
        for (let bytes = 0; bytes <= highest; bytes += step) {
            surface.line([AXIS_LEFT, yOf(bytes), timeAxis.right, yOf(bytes)], "line");
            surface.write(amount(bytes, "bytes").replace(/\.0+ /, " "), AXIS_LEFT - 8, yOf(bytes), "quiet",
                          "right");
        }
        this.drawBands();
        pen.beginPath();
        pen.rect(AXIS_LEFT - 1, 0, timeAxis.right - AXIS_LEFT + 2, surface.height);
        pen.clip();
        for (const curve of this.curves) this.drawCurve(curve, points, yOf);
        this.drawMarkers(yOf);
    }

    /**
     * @param {typeof CURVES[number]} curve
     * @param {Point[]} points
     * @param {(bytes: number) => number} yOf
     */
    drawCurve({field, colour}, points, yOf) {
        const {pen} = this.surface, known = points.filter(point => point[field] != null);
        if (!known.length) return;
        pen.beginPath();
        known.forEach((point, i) => {
            // The series of `stint run` lists changes, so each level holds until the next.
            if (processes.length && i) pen.lineTo(timeAxis.xOf(point.time), yOf(known[i - 1][field] ?? 0));
            pen.lineTo(timeAxis.xOf(point.time), yOf(point[field] ?? 0));
        });
        pen.strokeStyle = pen.fillStyle = this.surface.themed(colour);
        pen.lineWidth = 1.5;
        pen.lineJoin = "round";
        pen.stroke();
        if (field !== "resident") return;
        pen.lineTo(timeAxis.xOf(known[known.length - 1].time), CURVE_FLOOR);
        pen.lineTo(timeAxis.xOf(known[0].time), CURVE_FLOOR);
        pen.globalAlpha = 0.13;
        pen.fill();
        pen.globalAlpha = 1;
    }

    drawBands() {
        const {surface} = this;
        this.bands.forEach((band, level) => {
            const y = BANDS_TOP + level * BLOCK_HEIGHT;
            for (const {id, start, end} of band) {
                const extent = timeAxis.extentOf(start, end);
                if (extent)
                    surface.block(
                        {...extent, y, colour: surface.colourOf(regions[id].label), label: labelOf(id)});
            }
        });
    }

    /** @param {(bytes: number) => number} yOf */
    drawMarkers(yOf) {
        const {surface, drag} = this, {pen} = surface;
        const peak = series[this.peak], cursor = series[this.cursor];
        if (peak.resident != null && timeAxis.extentOf(peak.time, peak.time)) {
            const x = timeAxis.xOf(peak.time), size = `highest sample ${amount(peak.resident, "bytes")}`;
            const whole = peak.region == null ? size : `${size} in ${labelOf(peak.region)}`;
            const text = pen.measureText(whole).width < (timeAxis.right - AXIS_LEFT) / 2 ? whole : size;
            const {width} = pen.measureText(text), fitsRight = x + 8 + width < timeAxis.right;
            surface.write(text, fitsRight ? x + 8 : Math.max(AXIS_LEFT, x - 8 - width),
                          yOf(peak.resident) - 12, "ink");
        }
        const x = timeAxis.xOf(cursor.time);
        surface.line([x, 4, x, CURVE_FLOOR], "quiet", [3, 3]);
        for (const {field, colour} of this.curves) {
            pen.fillStyle = surface.themed(colour);
            pen.beginPath();
            pen.arc(x, yOf(cursor[field] ?? NaN), 3.5, 0, 2 * Math.PI);
            pen.fill();
        }
        if (!drag) return;
        pen.fillStyle = surface.themed("time");
        pen.globalAlpha = 0.15;
        pen.fillRect(drag.from, 0, drag.to - drag.from, surface.height);
    }
}
