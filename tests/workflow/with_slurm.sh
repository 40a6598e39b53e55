#!/usr/bin/env bash
# Usage: unshare --net --pid --kill-child --mount-proc with_slurm.sh DIR COMMAND...
# Runs the command beside a one-node Slurm. The daemons listen on every address, hence the
# private network, in which only loopback exists. They end with this script, however it ends.
set -euo pipefail
# SLURM_CONF would not reach the srun inside a job. And if the path of a job's socket has more than
# 107 bytes, as it may in DIR, the job never starts.
state=/etc/slurm
mkdir -p "$1"/{munge,state,spool}
mount --bind "$1" "$state"
shift
ip link set lo up
ip address add 127.0.0.2/8 dev lo

cat >"$state/slurm.conf" <<EOF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge/sock
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/ctld.pid
SlurmdPidFile=$state/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
EOF

mungekey -c -k "$state/munge/key"
munged -F --force --key-file "$state/munge/key" --socket "$state/munge/sock" \
  --pid-file "$state/munge/pid" --seed-file "$state/munge/seed" >"$state/munge.log" 2>&1 &
for _ in {1..50}; do [ -S "$state/munge/sock" ] || sleep 0.1; done
slurmctld -D -c >"$state/ctld.log" 2>&1 &
slurmd -D -N localhost >"$state/d.log" 2>&1 &
for _ in {1..60}; do [ "$(sinfo -h -o %t 2>/dev/null)" = idle ] || sleep 0.5; done

"$@"
squeue --states=COMPLETED --noheader --format="completed job %i"
