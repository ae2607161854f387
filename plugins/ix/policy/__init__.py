"""Rules, their conditions, and the one decision that every use of a contract shares."""
