#!/bin/sh
# launch.sh MPIEXEC RANKS PROGRAM...: starts the ranks on this machine, whatever its cores and user.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
# No network, and so shared memory of whichever kind there is: only smcuda takes a GPU's addresses.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi,uct,usnic
launcher=$1
shift
exec "$launcher" -n "$@"
