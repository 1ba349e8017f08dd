# One GPU if there is one, else all cores of the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
mixed_precision: "no"  # Leaves the choice to the recipe's --precision.
num_machines: 1
num_processes: 1
