"use strict";

const {configs} = require("@eslint/js");
const globals = require("globals");

module.exports = [
    configs.recommended,
    // Tests run in node, and hand some of their functions to a browser.
    {languageOptions : {globals : {...globals.node, ...globals.browser}}},
    {files : ["**/*.js"], languageOptions : {sourceType : "commonjs"}},
    // The page's scripts are joined into one, so they share their top-level names. TypeScript checks those.
    {
        files : ["tools/stint/page/web/**"],
        languageOptions : {sourceType : "script"},
        rules : {
            "no-undef" : "off",
            "no-redeclare" : ["error", {builtinGlobals : false}],
            "no-unused-vars" : ["error", {vars : "local"}],
        },
    },
];
