"""The built-in inspection packs."""
