// Drives headless Chromium through its debugging pipe, with real key presses and clicks.
"use strict";

const {spawn} = require("node:child_process");
const {once} = require("node:events");
const {pathToFileURL} = require("node:url");

const KEY_CODES = {
    Backspace: 8,
    Tab: 9,
    Enter: 13,
    Escape: 27,
    PageUp: 33,
    PageDown: 34,
    End: 35,
    Home: 36,
    ArrowLeft: 37,
    ArrowUp: 38,
    ArrowRight: 39,
    ArrowDown: 40,
};

class Browser {
    /** Errors that the page threw or logged, refusals by its Content-Security-Policy among them. */
    problems = [];
    requests = [];
    pending = new Map();
    lastId = 0;

    static async start(program, dataFolder) {
        const flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-smooth-scrolling",
            "--disable-lcd-text",
            "--remote-debugging-pipe",
            `--user-data-dir=${dataFolder}`,
            ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
            "about:blank",
        ];
        const browser =
            new Browser(spawn(program, flags, {stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"]}));
        const {targetId} = await browser.send("Target.createTarget", {url: "about:blank"});
        browser.sessionId =
            (await browser.send("Target.attachToTarget", {targetId, flatten: true})).sessionId;
        for (const domain of ["Page", "Runtime", "Log", "Network"]) await browser.send(`${domain}.enable`);
        await browser.send("Emulation.setFocusEmulationEnabled", {enabled: true});
        return browser;
    }

    constructor(child) {
        this.child = child;
        let unread = "", said = "";
        child.stderr.on("data", text => said += text);
        child.stdio[4].setEncoding("utf8").on("data", text => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            for (const message of messages) this.receive(JSON.parse(message));
        });
        child.on("exit",
                 () => this.pending.forEach(({reject}) => reject(new Error(`Chromium ended: ${said}`))));
    }

    receive({id, result, error, method, params}) {
        if (id) {
            const {resolve, reject} = this.pending.get(id);
            this.pending.delete(id);
            return error ? reject(new Error(error.message)) : resolve(result);
        }
        if (method === "Page.loadEventFired") this.loaded?.();
        if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
        if (method === "Log.entryAdded" && params.entry.level === "error")
            this.problems.push(params.entry.text);
        if (method === "Runtime.exceptionThrown")
            this.problems.push(params.exceptionDetails.exception.description);
    }

    send(method, params = {}) {
        const id = ++this.lastId;
        this.child.stdio[3].write(`${JSON.stringify({id, method, params, sessionId: this.sessionId})}\0`);
        return new Promise((resolve, reject) => this.pending.set(id, {resolve, reject}));
    }

    async open(path, {width = 1280, height = 900, theme = "light"} = {}) {
        await this.send("Emulation.setDeviceMetricsOverride",
                        {width, height, deviceScaleFactor: 1, mobile: false});
        await this.send("Emulation.setEmulatedMedia",
                        {features: [{name: "prefers-color-scheme", value: theme}]});
        this.requests = [];
        const loaded = new Promise(resolve => this.loaded = resolve);
        await this.send("Page.navigate", {url: pathToFileURL(path).href});
        await loaded;
        await this.settle();
    }

    /** Calls a function in the page. */
    async call(action, ...parameters) {
        const expression = `(${action})(...${JSON.stringify(parameters)})`;
        const {result, exceptionDetails} =
            await this.send("Runtime.evaluate", {expression, awaitPromise: true, returnByValue: true});
        if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
        return result.value;
    }

    settle() { return this.call(() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))); }

    /** The text of each visible element that matches, with white space as a reader sees it. */
    texts(selector) {
        return this.call(wanted => [...document.querySelectorAll(wanted)]
                                       .filter(element => element.checkVisibility())
                                       .map(element => element.innerText.replace(/\s+/g, " ").trim()),
                         selector);
    }

    async text(selector) { return (await this.texts(selector)).join(" "); }

    focused() { return this.call(() => document.activeElement.id); }

    async press(...keys) {
        for (const key of keys) {
            const text = key.length === 1 ? key : key === "Enter" ? "\r" : undefined;
            const event = {key, windowsVirtualKeyCode: KEY_CODES[key]};
            await this.send("Input.dispatchKeyEvent", {...event, type: "keyDown", text});
            await this.send("Input.dispatchKeyEvent", {...event, type: "keyUp"});
        }
    }

    /** A point of an element: `across` is a fraction of its width, `down` is in pixels. */
    pointOf(selector, across = 0.5, down = 10) {
        return this.call((wanted, fraction, pixels) => {
            const element = document.querySelector(wanted);
            if (!element.closest(".pane"))
                element.scrollIntoView({block: "nearest"});
            else
                element.closest(".scroller").scrollIntoView({block: "nearest"});
            const {left, top, width} = element.getBoundingClientRect();
            return {x: left + width * fraction, y: top + pixels};
        }, selector, across, down);
    }

    mouse(type, point, more = {button: "left", clickCount: 1}) {
        return this.send("Input.dispatchMouseEvent", {type, ...point, ...more});
    }

    async hover(...where) { await this.mouse("mouseMoved", await this.pointOf(...where), {}); }

    async click(...where) {
        const point = await this.pointOf(...where);
        await this.mouse("mousePressed", point);
        await this.mouse("mouseReleased", point);
    }

    async drag(selector, from, to) {
        await this.mouse("mousePressed", await this.pointOf(selector, from));
        const end = await this.pointOf(selector, to);
        await this.mouse("mouseMoved", end, {button: "left"});
        await this.mouse("mouseReleased", end);
    }

    async close() {
        this.child.stdio[3].end();
        if (this.child.exitCode === null) await once(this.child, "close");
    }
}

module.exports = {Browser};
