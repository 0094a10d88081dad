"""The standard genetic algorithm, as operators that kernels can call and as `evolve`."""
