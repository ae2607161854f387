"""The `ifixai` command. Each subcommand is a module with `configure(parser)` and `main(args)`."""
