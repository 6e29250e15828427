// A hot function and a leak. The argument is the number of rounds.
use std::collections::BTreeMap;

// Older compilers lack std::hint::black_box.
fn black_box<T>(value: T) -> T {
    let held = std::mem::ManuallyDrop::new(value);
    unsafe { std::ptr::read_volatile(&*held) }
}

#[inline(never)]
fn planted(mut seed: u64) -> u64 {
    for i in 0..8_000_000 {
        seed = (seed ^ seed >> 7).wrapping_mul(31) + i % 2;
    }
    seed
}

#[inline(never)]
fn sort_rows(seed: u64) -> u64 {
    let mut rows: Vec<u64> = (0..100_000u64).map(|i| (i + seed).wrapping_mul(0x9e3779b97f4a7c15)).collect();
    rows.sort();
    rows[7]
}

#[inline(never)]
fn keep_rows() {
    let rows: BTreeMap<u32, String> = (0..500).map(|i| (i, black_box("row").repeat(100).to_uppercase())).collect();
    std::mem::forget(black_box(rows));
}

fn main() {
    for round in 0..std::env::args().nth(1).unwrap().parse().unwrap() {
        black_box(planted(round) ^ sort_rows(round));
        keep_rows();
    }
}
