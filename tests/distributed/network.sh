#!/usr/bin/env bash
# network.sh PROGRAMS: runs five ranks on two network namespaces, as on two machines that have only
# TCP between them. It needs root.
set -euo pipefail
programs=$1 work=$(mktemp -d) prefix=weft-$$
trap 'ip netns delete "$prefix-1"; ip netns delete "$prefix-2"; rm -rf "$work"' EXIT
cd "$work"

ip netns add "$prefix-1"
ip netns add "$prefix-2"
ip link add cable netns "$prefix-1" type veth peer name cable netns "$prefix-2"
for host in 1 2; do
    ip -n "$prefix-$host" address add "192.0.2.$host/24" dev cable
    ip -n "$prefix-$host" link set cable up
    ip -n "$prefix-$host" link set lo up
done

# It stands in for ssh, and gives each namespace a host name and a temporary folder of its own.
cat >enter <<END
#!/bin/sh
host=\${1##*.}
shift
mkdir -p "$work/\$host"
TMPDIR="$work/\$host" exec ip netns exec "$prefix-\$host" unshare --uts sh -c "hostname host\$host; \$*"
END
chmod +x enter

on_both() {
    ./enter 192.0.2.1 mpiexec --allow-run-as-root --host 192.0.2.1:2,192.0.2.2:3 --bind-to none \
        --mca plm_rsh_agent "$work/enter" --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1 "$@"
}

on_both "$programs/weft-test-distributed-host" --gtest_brief=1 "'--gtest_filter=-huge*'"
"$programs/weft-people" people.csv --rows 20000
"$programs/weft-link" people.csv --output alone.csv --pairs alone.pairs.csv
on_both "$programs/weft-link" people.csv --output shared.csv --pairs shared.pairs.csv
cmp alone.csv shared.csv
cmp alone.pairs.csv shared.pairs.csv

sent=$(ip netns exec "$prefix-1" cat /sys/class/net/cable/statistics/tx_bytes)
echo "The first namespace has sent $sent bytes to the second."
((sent > 10000000))
