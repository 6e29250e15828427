// Runs in speedscope's page. It has speedscope import each of `traces` and save it again, and leaves what was
// saved, and every warning, in the page's body.

/** @param {[string, string][]} traces Each file's name, and its bytes in base64. */
async function importTraces(traces) {
    const results = {};
    let warnings = [];
    console.warn = window.alert = (...words) => warnings.push(words.join(" "));
    const until = async (/** @type {() => boolean} */ done) => {
        while (!done() && !warnings.length) await new Promise((resolve) => setTimeout(resolve, 20));
    };

    // The saved file is taken as it is made, so that nothing is downloaded.
    let saved;
    window.Blob = function(/** @type {string[]} */[ text ]) { saved = JSON.parse(text); };
    URL.createObjectURL = () => "";
    HTMLAnchorElement.prototype.click = () => {};

    for (const [name, base64] of traces) {
        saved = undefined;
        warnings = [];
        window.speedscope.loadFileFromBase64(name, base64);
        await until(() => {
            window.dispatchEvent(new KeyboardEvent("keydown", {key : "s", ctrlKey : true}));
            return saved?.name === name;
        });
        results[name] = {saved, warnings};
    }
    document.body.textContent = `RESULTS:${encodeURIComponent(JSON.stringify(results))}:END`;
}
