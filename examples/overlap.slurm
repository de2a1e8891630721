#!/bin/bash
# Finds the overlapping boxes of two sets on 16 GPUs, over as many time slots as that takes:
#   sbatch overlap.slurm a.h5:/boxes b.h5:/boxes pairs.h5
# The output's folder must be on a file system that all nodes share.

#SBATCH --job-name=torsor
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=5G
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60

set -euo pipefail

# A minute before the time limit, go back into the queue. The job may be killed at any moment, and
# --resume starts from the beginning if there is nothing to resume.
trap 'scontrol requeue "$SLURM_JOB_ID"' USR1

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  torsor iou "$1" "$2" --sparse --memory 16G --resume -o "$3" &
wait $!
