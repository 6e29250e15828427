// Amounts and labels as people read them.
"use strict";

/** @typedef {"ns" | "bytes" | "events"} Unit */
/** @typedef {number | null | undefined} Figure a number, unless it could not be had */

const NOT_MEASURED = "–";
const LONGEST_LABEL = 400;

/** @type {Record<Unit, {step: number, names: string[]}>} */
const SCALES = {
    ns: {step: 1000, names: [" ns", " µs", " ms", " s"]},
    bytes: {step: 1024, names: [" B", " KiB", " MiB", " GiB", " TiB"]},
    events: {step: 1000, names: ["", " k", " M", " G", " T"]},
};
const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});

/** @type {(count: number, noun: string, plural?: string) => string} */
const counted = (count, noun, plural = `${noun}s`) =>
    `${WHOLE_NUMBERS.format(count)} ${count === 1 ? noun : plural}`;

/**
 * @param {Figure} value
 * @param {Unit} unit
 * @returns {string} with three significant digits, or more
 */
function amount(value, unit) {
    if (value == null) return NOT_MEASURED;
    const {step, names} = SCALES[unit];
    let size = Math.abs(value), scale = 0;
    if (unit !== "events" || size >= 1e6)
        for (; size >= step - 0.5 && scale < names.length - 1; scale++) size /= step;
    const isWhole = size >= 99.95 || (scale === 0 && Number.isInteger(size));
    const digits = isWhole ? WHOLE_NUMBERS.format(size) : size.toPrecision(3);
    return (value < 0 ? "−" : "") + digits + names[scale];
}

/** @type {(value: Figure, unit: Unit) => string} */
const signedAmount = (value, unit) => (value != null && value > 0 ? "+" : "") + amount(value, unit);

/**
 * @param {number} fraction
 * @returns {string}
 */
function percent(fraction) {
    if (!Number.isFinite(fraction)) return "";
    if (fraction > 0 && fraction < 0.001) return "<0.1%";
    return `${(fraction * 100).toFixed(fraction && fraction < 0.0995 ? 1 : 0)}%`;
}

/** @type {(...parts: (string | false | 0 | null | undefined)[]) => string} */
const joined = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Spells out the characters that would be invisible, or would reorder the text around them.
 * @param {string} text
 * @param {number} longest
 * @returns {string}
 */
function legible(text, longest = LONGEST_LABEL) {
    if (!text.trim()) text = `"${text}"`;
    if (text.length > longest) text = `${text.slice(0, longest)}…`;
    return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, character => {
        const code = character.charCodeAt(0).toString(16);
        return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
    });
}

/** @type {(words: string[]) => string} */
const commandLine = words =>
    words.map(word => legible(/\S\s|\s\S/.test(word) ? `'${word}'` : word, Infinity)).join(" ");

const HUES = [222, 28, 168, 268, 46, 342, 198, 140, 8, 246, 96, 306];
/** @type {Map<string, number>} */
const huesGiven = new Map();

/**
 * A label has one colour all over the page. The first to be shown, which are the largest, all differ.
 * @param {string} label
 * @returns {number}
 */
function hueOf(label) {
    const hue = huesGiven.get(label) ?? HUES[huesGiven.size % HUES.length];
    huesGiven.set(label, hue);
    return hue;
}
