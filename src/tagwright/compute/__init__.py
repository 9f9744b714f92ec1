"""The compiled and threaded groundwork: kernels, hash tables and sparse rows."""
