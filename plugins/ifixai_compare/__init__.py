"""`ifixai compare`: is B really better than A?"""
