"""A kind of problem: the answer is a whole number, and any that is congruent to the solution is right."""

from grader import hookimpl
from grader.api.kinds import Check, Kind, Must, Mutation, Variant, declare


class Residue(Kind):
    name = "residue"

    def __init__(self, modulus):
        self.modulus = modulus
        self.placeholder = f"...  # modulo {modulus}"

    def variants(self, problem, solution):
        yield from super().variants(problem, solution)
        yield Variant("a congruent number", Must.EARN_FULL_MARKS, solution - self.modulus)

    def mutations(self, problem, solution):
        yield Mutation("one more", solution + 1)
        yield Mutation("the negative", -solution)


def residue(*, points, modulus):
    """Declare a variable that students set to a whole number, which counts only modulo `modulus`."""

    def is_congruent(got, expected):
        return (got - expected) % modulus == 0

    def decorate(stub):
        problem = declare(stub, Residue(modulus))
        problem.returns = int
        problem.checks = [
            Check("form", "It is a whole number.", 0, lambda got: None),
            Check("values", f"It is right modulo {modulus}.", points, is_congruent, staff=True),
        ]
        return problem

    return decorate


@hookimpl
def grader_kinds():
    return [Residue]
