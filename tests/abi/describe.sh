#!/bin/sh
# Prints the ABI version and each type and enumeration that modules can share, one a line.
# Usage: describe.sh SOURCE_FOLDER COMPILER
{
    printf '#include <stint/%s>\n' stint.h core/totals.h components/sources.h profile/stacks.h
    echo 'typedef int abi_version[STINTI_ABI_VERSION];'
} | "$2" -std=c11 -DSTINT_EXTERN -I"$1/include" -E -x c - | awk '
    /^# [0-9]/ { is_shared = $0 ~ /<stdin>|\/(base|core|components|profile)\/[a-z_]*\.h|\/terms\.h/; next }
    /^#/ || !is_shared { next }
    !statement && !depth && /^(__extension__ )?(typedef|enum)[ {]/ { statement = " " }
    {
        depth += gsub(/[{]/, "{") - gsub(/[}]/, "}")
        if (!statement) next
        statement = statement " " $0
        if (depth || $0 !~ /; *$/) next
        print statement
        statement = ""
    }' | sed 's/_Bool/bool/g; s/  */ /g; s/ \([^A-Za-z0-9_]\)/\1/g; s/\([^A-Za-z0-9_]\) /\1/g; s/^ //' | LC_ALL=C sort
