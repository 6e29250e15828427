# Each rank of a program without <stint/mpi_calls.h> gets a file of its own, from what its launcher says.
# Usage: launchers.sh SOURCE_FOLDER PROGRAM MPICH_LAUNCHER OPEN_MPI_LAUNCHER
source=$1 program=$2 hydra=$3 open_mpi=$4
. "$source/tests/support/check.sh"
for name in $(env | sed -nE 's/^((SLURM|PMIX?|FLUX|PALS|ALPS|MV2)_[A-Z_]*)=.*/\1/p'); do unset "$name"; done
export STINT_OUTPUT=app.json

# expect_files NAMES COMMAND...: in a name, PID stands for the id of the process that wrote it.
expect_files() {
    names=$1
    shift
    expect_status 0 sh "$source/tests/mpi/locally.sh" "$@"
    found=
    for file in *.json; do
        pid=$(sed -n 's/.*"pid": *\([0-9]*\).*/\1/p' "$file" | head -n 1)
        found="$found $(echo "$file" | sed "s/\\.$pid\\.json/.PID.json/")"
    done
    expect_equal "$(printf '%s\n' $found | sort | xargs)" "$names"
    rm ./*.json
}

both='app.0.json app.1.json'
expect_files "$both" "$hydra" -n 2 "$program"
expect_files "$both" "$hydra" -pmi-port -n 2 "$program"
expect_files "$both" "$hydra" -n 2 env PMIX_RANK=0 SLURM_PROCID=0 "$program"
expect_files "$both" "$hydra" -pmi-port -n 2 env PMIX_RANK=7 "$program"
expect_files "$both" "$open_mpi" -n 2 env SLURM_PROCID=0 FLUX_TASK_RANK=0 "$program"
expect_files 'app.0.PID.json app.0.json' "$hydra" -n 2 env OMPI_COMM_WORLD_RANK=0 "$program"

for variable in SLURM_PROCID FLUX_TASK_RANK PALS_RANKID ALPS_APP_PE MV2_COMM_WORLD_RANK PMIX_RANK; do
    expect_files app.0.json env $variable=0 "$program"
done
expect_files app.0.PID.json env PMIX_RANK=0 SLURM_PROCID=1 "$program"
expect_files 'app.PID.json app.PID.json' env STINT_OUTPUT=app.%r.json sh -c '"$0" && "$0"' "$program"
