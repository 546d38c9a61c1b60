#!/bin/sh
#SBATCH --nodes=2 --ntasks-per-node=8 --gpus-per-node=8
# A rank that publishes starts a server for this job on its node, which ends with the job.
# `farglass url` on the login node prints its address with the token, and the `ssh -L` line.
# From outside the cluster, add `-J` with the login node to that.
srun python train.py
