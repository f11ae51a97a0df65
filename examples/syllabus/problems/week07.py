"""Week 7: kernels.

Do ridge regression in a space of functions, with nothing but inner products.
"""

from grader import borrow

gaussian_gram = borrow("kernels", "gaussian_gram")
kernel_ridge = borrow("kernels", "kernel_ridge")
kernels = borrow("kernels_theory", "kernels")
regression = borrow("kernels_theory", "regression")
