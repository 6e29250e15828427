# Runs a launcher of MPICH or Open MPI so that its ranks stay on this machine, whoever the user is and however
# few cores there are. Usage: locally.sh COMMAND...
export HYDRA_IFACE=lo UCX_TLS=self,sm ASAN_OPTIONS=detect_leaks=0
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,uct,ofi,usnic,openib OMPI_MCA_osc=^ucx OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_odls_base_sigkill_timeout=0
exec "$@"
