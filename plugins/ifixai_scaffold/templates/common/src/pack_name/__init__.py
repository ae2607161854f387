"""A pack for ifixai. Each kind of plugin has a module or folder of its own."""
