"""The estimate as a curve of straight segments, with a bound on its error. Start at tracing.py."""
