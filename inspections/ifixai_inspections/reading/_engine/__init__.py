"""Drawing samples, putting a question to the judge, and reporting what it said."""
