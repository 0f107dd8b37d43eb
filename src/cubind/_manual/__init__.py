"""The few functions that no role in a spec can express, written on each library's `raw`."""
