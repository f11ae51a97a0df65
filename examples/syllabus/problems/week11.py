"""Week 11: wide networks.

A wide network can fit its data while its weights hardly move.
"""

from grader import borrow

network = borrow("expressivity", "network")
approximate = borrow("expressivity", "approximate")
training = borrow("deepnet_theory", "training")
experiment = borrow("deepnet_theory", "experiment")
