"""Evidence bundles: what they hold, writing one, and verifying one."""
