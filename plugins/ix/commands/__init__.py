"""One module for each `ix` command: a docstring, `configure(parser)` and `main(args)`."""
