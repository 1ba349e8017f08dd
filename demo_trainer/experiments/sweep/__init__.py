"""Many runs, each of which leaves one small record."""
