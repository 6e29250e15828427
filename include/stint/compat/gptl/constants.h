/* The names and numbers that GPTL programs pass to GPTLsetoption and GPTLsetutr. */
#ifndef STINTI_COMPAT_GPTL_CONSTANTS_H
#define STINTI_COMPAT_GPTL_CONSTANTS_H

typedef enum {
    /* These have an effect. */
    GPTLsync_mpi = 0,
    GPTLwall = 1,
    GPTLcpu = 2,
    GPTLabort_on_error = 3,
    GPTLoverhead = 4,
    GPTLdepthlimit = 5,
    GPTLpercent = 9,
    GPTLdopr_threadsort = 13,
    GPTLdopr_multparent = 14,
    GPTLprint_method = 16,
    GPTLdopr_memusage = 27,
    GPTLmaxthreads = 51,
    GPTLmem_growth = 53,
    /* These are accepted, and have none. */
    GPTLverbose = 6,
    GPTLdopr_preamble = 12,
    GPTLdopr_collision = 15,
    GPTLtablesize = 50,
    GPTLonlyprint_rank0 = 52,
    /* These need PAPI, and are refused. */
    GPTLnarrowprint = 7,
    GPTLpersec = 10,
    GPTLmultiplex = 11,
    GPTL_IPC = 17,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26
} GPTLoption;

typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLplacebo = 7
} GPTLFuncoption;

typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3,
    GPTLfull_tree = 4
} GPTLMethod;

#endif
