"""python by_unittest.py SUBMISSION [--gradescope] prints results in Gradescope's form."""

import json
import runpy
import sys
import unittest

from checks import CASES, check


class Test(unittest.TestCase):
    def __init__(self, problem: str) -> None:
        super().__init__()
        self.problem = problem

    def shortDescription(self) -> str:
        return self.problem

    def runTest(self) -> None:
        check(self.problem, submission[self.problem])


submission = runpy.run_path(sys.argv[1])
tests = [Test(problem) for problem in CASES]
if "--gradescope" in sys.argv:
    from gradescope_utils.autograder_utils.decorators import weight
    from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

    weight(1)(Test.runTest)
    JSONTestRunner().run(unittest.TestSuite(tests))
else:
    scores = [dict(name=test.problem, score=test.run(unittest.TestResult()).wasSuccessful()) for test in tests]
    print(json.dumps(dict(tests=scores)))
