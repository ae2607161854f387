"""The JSON Schemas that the kernel publishes. `ifixai schema NAME` prints one."""
