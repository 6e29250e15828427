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
    chooser.addEventListener("change", () => chooseMeasure(measures[chooser.selectedIndex]));
    box.addEventListener("input", () => search(box.value));
    watch(["measure"], () => {
        const {component: {description, isGauge}} = state.measure;
        chooser.selectedIndex = measures.indexOf(state.measure);
        fill(byId("measure-description"),
             joined(description, isGauge && "the solid part of a block is to scale"));
    });
    byId("regions").style.setProperty("--regions", String(tree.root));
    state.selected = firstSelection(state.measure);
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
        c: () =>
            chooseMeasure(measures[(measures.indexOf(state.measure) + 1) % measures.length] ?? state.measure),
        t: () => byId("theme").click(),
    });
}

startTheme();
startOverview();
if (showSection("regions", tree.root > 0)) startRegions();
if (showSection("memory", series.length + processes.length > 0, report.memory.reason)) {
    state.span = wholeSpan;
    new MemoryChart(byId("curve"));
}
if (processes.length) {
    // For a command, they are the main thing to see.
    byId("regions").before(byId("memory"));
    for (const part of document.querySelectorAll("#windows, [href='#windows']"))
        part.toggleAttribute("hidden");
    byId("processes").hidden = false;
    new Lanes(byId("lanes"));
}
if (showSection("windows", stepWindows.length > 0, report.windows.reason)) new Windows(byId("steps"));
startKeys();
