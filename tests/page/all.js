// Runs the tests of the page in one browser: node all.js CHROMIUM STINT HEAT LABELS
"use strict";

for (const subject of ["regions", "marks", "history", "safety", "access", "size"]) require(`./${subject}.js`);
