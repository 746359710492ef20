"""Samples: checked once, then sorted or binned so that later work does not grow with their size."""
