"""The built-in formats. Each is an entry point in `ifixai.log_formats`, as a pack's would be."""
