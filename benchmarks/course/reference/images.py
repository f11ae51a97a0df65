from grader import Array


def negatives(X: list[Array]) -> list[Array]:
    return [255 - image.T for image in X]
