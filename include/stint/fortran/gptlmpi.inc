! GPTL's programs include this for the MPI calls, which gptl.inc declares.
