"""The `ix` commands that decide, gate and approve real tool calls."""
