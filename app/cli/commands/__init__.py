"""One module for each subcommand, with its click command as `command`."""
