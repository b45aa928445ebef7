"""Simulated people and rooms, seen through a Kinect's noise."""
