from grader import Matrix


def centred(X: Matrix) -> Matrix:
    return X - X.mean(axis=0)
