// The argument is the number of rounds.
function planted(seed) {
    for (let i = 0; i < 1e7; i++) seed = (Math.imul(seed ^ (seed >> 7), 31) + i) | 0;
    return seed;
}

function lesser(seed) {
    for (let i = 0; i < 3e6; i++) seed = (Math.imul(seed ^ (seed >> 5), 17) + i) | 0;
    return seed;
}

function caller(rounds) {
    return rounds ? lesser(planted(caller(rounds - 1))) : 1;
}

console.log(process.pid, caller(Number(process.argv[2])));
