"""A whole class: its submissions, its gradebook and the marks that follow from it."""
