# shellcheck shell=bash disable=SC2034
# How jobs run, unless --cmd says otherwise. On a cluster: "utils/slurm.py --mem 2G".
train_cmd=utils/run.py
