# Programs that know nothing of stint, in C and through each Fortran binding, with the wrappers preloaded or linked.
# Usage: unedited.sh SOURCE_FOLDER MPICC MPIFORT MPIEXEC OBJECT LIBRARY, the last two being made of includes.c
source=$1 mpicc=$2 mpifort=$3 mpiexec=$4 object=$5 library=$6
. "$source/tests/support/check.sh"
needs gfortran gfortran
ln -s "$library" wrappers.so # LD_PRELOAD cannot hold a path with spaces

run() { expect_status 0 sh "$source/tests/mpi/locally.sh" "$mpiexec" -n 2 "$@"; }
expect_row() { grep -qE "^$1\$" err || fail "no row like '$1': $(cat err)"; }
expect_fortran_calls() {
    expect_equal "$(grep -c '2 ranks are merged' err)" 1
    for call in Init Irecv Barrier; do expect_row "MPI_$call +2 .* - +-"; done
    expect_row 'MPI_Send +2 .* 40 B +-'
    expect_row 'MPI_Wait +2 .* - +40 B'
    expect_row 'MPI_Allreduce +2 .* 24 B +24 B'
}

"$mpicc" -O1 "$source/examples/mpi_unedited.c" -o heat
run env LD_PRELOAD=./wrappers.so ./heat
expect_text out 'units of heat'
expect_row 'MPI_Allreduce +100 .* 800 B +800 B'

# Debian's mpifort for Open MPI would link the C library of whichever MPI is the default.
folders=$("$mpicc" -show | grep -oE ' -L[^ ]+' || true)
for binding in 77 90 2008; do
    "$mpifort" -w -fallow-argument-mismatch -DBINDING=$binding -c "$source/tests/mpi/bindings.F90"
    "$mpifort" bindings.o "$object" $folders -o linked
    run ./linked
    expect_fortran_calls
done
"$mpifort" bindings.o $folders -o plain
for program in plain linked; do
    run env LD_PRELOAD=./wrappers.so ./$program
    expect_fortran_calls
done
