"""Divides the input into shares, and reads each as batches of marked-up documents."""
