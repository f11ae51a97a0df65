"""Week 10: deep networks.

Write backpropagation, and follow a signal through a network at the start of training.
"""

from grader import borrow

forward = borrow("deepnet", "forward")
backprop = borrow("deepnet", "backprop")
adam = borrow("deepnet", "adam")
start = borrow("deepnet_theory", "start")
