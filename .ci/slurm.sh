# shellcheck shell=bash
# start_slurm DIR: a one-node Slurm on loopback, with all of its state in DIR. Needs root.

start_slurm() {
  local dir=$1 attempt
  mkdir -p "$dir/state" "$dir/spool"
  (umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
  munged --force --socket="$dir/munge.socket" --key-file="$dir/munge.key" --pid-file="$dir/munged.pid" \
    --log-file="$dir/munged.log" --seed-file="$dir/munge.seed"
  export SLURM_CONF=$dir/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$dir/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
END
  slurmctld
  slurmd -N localhost
  for attempt in {1..30}; do
    [[ $(sinfo --noheader --format=%t) != idle ]] || return 0
    sleep 1
  done
  echo "Slurm did not come up in $attempt s:" >&2
  tail "$dir"/*.log >&2
  return 1
}

stop_slurm() {
  local file
  for file in "$1"/*.pid; do
    [[ ! -f $file ]] || kill "$(<"$file")" || true
  done
}
