#!/bin/sh
# Scripts read a CSV's columns by their places, so each header must begin as it did in earlier releases.
# Add a new column to the end of its list, and change nothing else there.
stint=$1
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"
cases=$here/../fuzz/cases

# expect_columns LIST ARGUMENT...
expect_columns() {
    pinned=$(printf '%s ' "$1" | tr -s ' \n' ,)
    shift
    expect_status 0 "$stint" "$@"
    found=$(head -n 1 out | tr -d '"'),
    case $found in "$pinned"*) ;; *) fail "the columns of stint $* are $found and not $pinned" ;; esac
}

# counter, gauge and spreads take a component and its unit.
counter() {
    echo "$1_laps $1_sum_$2 $1_self_$2 $1_min_$2 $1_max_$2 $1_mean_$2 $1_stddev_$2 $1_p50_$2 $1_p99_$2 $1_p999_$2 $1_note"
}
gauge() { echo "$1_laps $1_sum_$2 $1_peak_$2 $1_min_$2 $1_max_$2 $1_mean_$2 $1_stddev_$2 $1_note"; }
spreads() {
    echo "$1_threads $1_thread_lowest_$2 $1_thread_mean_$2 $1_thread_highest_$2 $1_thread_imbalance $1_slowest_thread"
    echo "$1_slowest_thread_rank $1_ranks $1_rank_lowest_$2 $1_rank_mean_$2 $1_rank_highest_$2 $1_rank_imbalance"
    echo "$1_slowest_rank"
}
row='id parent depth label path count threads open unfinished'

expect_columns "$row $(counter wall_clock ns) $(gauge page_rss bytes)" report --format csv "$here/minimal.json"
expect_columns "$row $(counter wall_clock ns) $(counter sent bytes) $(spreads wall_clock ns) $(spreads sent bytes)
    sent_per_second sent_per_second_note" report --format csv "$cases/ranks.json"
expect_columns "$row $(counter cpu ns) kind sum_error self_error" report --format csv --stacks cpu "$cases/stacks.json"

expect_columns 'path verdict old new change percent low high low_percent high_percent interval more_runs old_runs
    new_runs old_calls new_calls old_note new_note' diff --format csv "$here/minimal.json" "$here/minimal.json"

mkdir runs
for size in 1 2; do
    for threads in 1 2; do
        sed "s/\"pid\": 4121/\"tags\": {\"size\": \"$size\", \"threads\": \"$threads\"}/; s/-4096/4096/g" \
            "$here/minimal.json" >"runs/$size-$threads.json"
    done
done
expect_columns 'path size threads runs median low high note speedup efficiency exponent memory_median memory_note
    memory_exponent' study --format csv --by size,threads runs
