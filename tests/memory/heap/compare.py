"""Compares a profile with valgrind's DHAT, for each function whose name begins with "by_".

Usage: compare.py PROFILE DHAT_FILE
"""
import collections
import json
import re
import sys

stacks = json.load(open(sys.argv[1]))["stacks"]
dhat = json.load(open(sys.argv[2]))
ours, theirs = collections.Counter(), collections.Counter()
COLUMNS = {"allocated": 6, "allocations": 8, "retained": 12, "retained_blocks": 14}

owners = []
for node in stacks["nodes"]:
    parent, frame = (node + [None, None])[:2]
    symbol = "" if frame is None else stacks["frames"][frame][0]
    owners.append(symbol if symbol.startswith("by_") else None if parent is None else owners[parent])
    for name, column in COLUMNS.items():
        if owners[-1] and column < len(node) and node[column]:
            ours[owners[-1], name] += node[column]
            assert not re.match("_Zn[wa]|stinti_|(m|c|re|aligned_)alloc$|_*strdup$", symbol), symbol

for point in dhat["pps"]:
    found = re.search(r"\bby_\w+", " ".join(dhat["ftbl"][frame] for frame in point["fs"]))
    for name, key in zip(COLUMNS, ("tb", "tbk", "eb", "ebk")):
        if found:
            theirs[found.group(), name] += point[key]

# DHAT leaves a resized block with the call that first allocated it, which is in the same function here.
assert len(ours) == 7 * len(COLUMNS), ours
assert ours == theirs, (ours - theirs, theirs - ours)
