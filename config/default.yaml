# One file serves the nodes (params_file:=FILE) and the command line (--config FILE).
# These are the defaults. docs/nodes.md lists every key.
/**:
  ros__parameters:
    method: default
    max_distance: 1.8  # metres
    icp_iterations: 6
    symmetric_filling: true
    delta: 0.002  # metres
    lambda: 0.05
