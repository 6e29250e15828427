// Starts the views that have data, and the controls and keys of the page as a whole.
"use strict";

function startTheme() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    state.isDark = prefersDark.matches;
    prefersDark.addEventListener("change", () => update({isDark: prefersDark.matches}));
    byId("theme").addEventListener("click", () => update({isDark: !state.isDark}));
    watch(["isDark"], () => {
        document.documentElement.dataset.theme = state.isDark ? "dark" : "light";
        withAttributes(byId("theme"), {"aria-pressed": state.isDark});
    });
}

function startRegions() {
    const chooser = /** @type {HTMLSelectElement} */ (byId("measure"));
    const box = /** @type {HTMLInputElement} */ (byId("search"));
    fill(chooser, ...measures.map(({name}) => make("option", name)));
    chooser.disabled = !measures.length;
    chooser.addEventListener("change", () => update({measure: measures[chooser.selectedIndex]}));
    box.addEventListener("input", () => search(box.value));
    watch(["measure"], () => {
        const {description} = state.measure.component;
        chooser.selectedIndex = measures.indexOf(state.measure);
        fill(byId("measure-description"), description && legible(description));
    });
    const {measure} = state;
    state.selected =
        childrenOf(ROOT).reduce((best, id) => measure.weight(id) > measure.weight(best) ? id : best);
    new Flame(byId("flame"));
    new Tree(byId("tree"));
    startDetail();
}

function startKeys() {
    const showKeys = () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
    byId("show-keys").addEventListener("click", showKeys);
    /** @type {(id: string) => () => void} */
    const goTo = id => () => {
        const view = byId(id), section = /** @type {HTMLElement} */ (view.closest("section"));
        section.scrollIntoView({block: "nearest"});
        (view.offsetParent ? view : section).focus();
    };
    onKeys(document.body, {
        "/": goTo("search"),
        "?": showKeys,
        1: goTo("flame"),
        2: goTo("tree"),
        3: goTo("curve"),
        4: goTo("steps"),
        5: goTo("summary-text"),
        c: () => update(
            {measure: measures[(measures.indexOf(state.measure) + 1) % measures.length] ?? state.measure}),
        t: () => byId("theme").click(),
    });
}

startTheme();
startOverview();
if (showSection("regions", regions.length > 0)) startRegions();
if (showSection("memory", series.length + processes.length > 0)) {
    state.span = wholeSpan;
    new MemoryChart(byId("curve"));
    byId("processes").hidden = !processes.length;
    if (processes.length) new Lanes(byId("lanes"));
}
if (showSection("windows", stepWindows.length > 0)) new Windows(byId("steps"));
startKeys();
