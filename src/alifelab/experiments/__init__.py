"""Studies: treatments times replicates, on this machine's cores or on a cluster."""
