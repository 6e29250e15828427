/* How hard the compiler works on a function. Every file that includes stint.h compiles the whole runtime, and
 * optimising all of it would take four times as long. So stint.h lowers STINTI_EFFORT for a while, and only
 * what is INLINE or HOT is optimised in full. A function with less effort is `inline` to be dropped if
 * unused. */
#ifndef STINTI_BASE_EFFORT_H
#define STINTI_BASE_EFFORT_H

#define STINTI_EFFORT STINTI_FULL_EFFORT
#define STINTI_FULL_EFFORT(inlining) __attribute__((inlining))

#if defined(STINT_IMPLEMENTATION)
#define STINTI_LEAST_EFFORT STINTI_FULL_EFFORT
#elif defined(__clang__)
#define STINTI_LEAST_EFFORT(inlining) __attribute__((optnone))
#else
#define STINTI_LEAST_EFFORT(inlining) inline __attribute__((optimize("O0,tree-ter,align-functions=1")))
#endif

/* -Os with little left but inlining and register allocation: three fifths the size of -O0, at a fraction of
 * the time of all -Os. Before gcc 12, this attribute would discard the program's other options. */
#if !defined(STINT_IMPLEMENTATION) && !defined(__clang__) && __GNUC__ >= 12 && defined(__OPTIMIZE__)
#define STINTI_SOME_EFFORT(inlining) inline STINTI_FOR_SIZE
#define STINTI_FOR_SIZE                                                                                     \
    __attribute__((optimize(                                                                                \
        "Os,no-ipa-cp,no-ipa-icf,no-ipa-modref,no-ipa-pure-const,no-ipa-sra,no-partial-inlining,"           \
        "no-tree-ccp,no-tree-ch,no-tree-copy-prop,no-tree-dce,no-tree-dominator-opts,no-tree-dse,"          \
        "no-tree-forwprop,no-tree-fre,no-tree-loop-optimize,no-tree-phiprop,no-tree-pre,no-tree-pta,"       \
        "no-tree-reassoc,no-tree-sink,no-tree-slsr,no-tree-sra,no-tree-vrp,no-code-hoisting,"               \
        "no-ssa-backprop,no-ssa-phiopt,no-store-merging,no-thread-jumps,no-guess-branch-probability,"       \
        "no-cprop-registers,no-crossjumping,no-dce,no-dse,no-expensive-optimizations,no-forward-propagate," \
        "no-gcse,no-if-conversion,no-if-conversion2,no-lra-remat,no-move-loop-invariants,no-peephole2,"     \
        "no-reorder-blocks,no-rerun-cse-after-loop,no-schedule-insns2,no-shrink-wrap")))
#else
#define STINTI_SOME_EFFORT STINTI_LEAST_EFFORT
#define STINTI_FOR_SIZE
#endif

#endif
