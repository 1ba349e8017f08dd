# Launch this on every machine, with its own --machine_rank and the first machine's --main_process_ip.
# All of them need the same data, and an output_dir on a shared file system.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
mixed_precision: "no"  # Leaves the choice to the recipe's --precision.
num_machines: 2
num_processes: 16  # Over all machines.
rdzv_backend: static
same_network: true
