# One process per GPU of this machine. Give their number with --num_processes.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
main_process_ip: 127.0.0.1
mixed_precision: "no"  # Leaves the choice to the recipe's --precision.
num_machines: 1
num_processes: 2
