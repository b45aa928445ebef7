"""The `rgbd-face` command, one file a subcommand."""
