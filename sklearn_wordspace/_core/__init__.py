"""Plumbing that every subject shares: compiling, threads, random numbers, parameter checks."""
