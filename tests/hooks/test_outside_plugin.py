"""Plugins from outside use the hooks, with no change to the core."""

import json
import shutil
import subprocess

from support import ROOT, check, grade, grader, install, run, wheel_of, write

SOLUTION = (ROOT / "examples/plugin/reference/number_theory.py").read_text()
CLASS = {
    "ada.py": SOLUTION + "private_key = -13",
    "bao.py": "def power(a, b, c): return pow(a, b, c)",
    "cai.py": SOLUTION.replace("1 / start", "1 / start.limit_denominator(10**4)") + "private_key = 28",
}


def results(overlay, *arguments, cwd):
    done = subprocess.run([overlay / "grader", *arguments, "--json"], cwd=cwd, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return {row["student"]: row for row in map(json.loads, done.stdout.splitlines())}


def test_an_outside_type_and_kind_work_in_grading_verify_and_a_handout(overlay, tmp_path):
    install(overlay, wheel_of(shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin"), tmp_path / "dist"))
    shutil.rmtree(tmp_path / "plugin")
    write(tmp_path / "class", CLASS)
    assert "From Euclid to RSA" in run(overlay / "grader", "list", cwd=tmp_path)

    rows = results(overlay, "grade", "number_theory", "class", "--out", "out", cwd=tmp_path)
    assert {name: row["score"] for name, row in rows.items()} == {"ada": 9, "bao": 0, "cai": 6}
    assert "builtins.pow" in rows["bao"]["problems"]["power"]["feedback"]
    assert "is off by" in rows["cai"]["problems"]["continued"]["feedback"]

    verified = run(overlay / "grader", "verify", "number_theory", "--only", "private_key", "--seeds", 1, "--json")
    assert (json.loads(verified)["mutants"], json.loads(verified)["survivors"]) == (2, [])

    run(overlay / "grader", "release", "number_theory", "--out", "handout", cwd=tmp_path)
    assert "private_key = ...  # modulo 40" in (tmp_path / "handout/number_theory.py").read_text()
    run(overlay / "pip", "uninstall", "-qy", "course_number_theory")
    install(overlay, next(tmp_path.glob("handout/*.whl")))
    assert not list(overlay.parent.rglob("reference/number_theory.py"))
    ada, cai = (results(overlay, "check", "number_theory", f"class/{n}.py", cwd=tmp_path)[n] for n in ("ada", "cai"))
    assert (ada["problems"]["continued"]["score"], ada["problems"]["private_key"]["pending"]) == (2, 1)
    assert "is off by" in cai["problems"]["continued"]["feedback"]


def test_plugins_add_a_diagnosis_a_release_target_and_an_executors_option(tmp_path):
    plugin = """
        import click
        from grader import hookimpl
        from grader.api import Result
        from grader.api.diagnoses import Diagnosis
        from grader.api.targets import ReleaseTarget

        @hookimpl
        def grader_diagnose(evidence):
            if all(each.got == "?" for each in evidence.outcomes):
                return Diagnosis("puzzled", f"Ask about {evidence.problem}.")
            raise RuntimeError("a broken diagnosis costs nothing")

        @hookimpl
        def grader_release_target():
            def write(assignment, out, bullet):
                return [bullet + name for name in assignment.outline().problems]
            return ReleaseTarget("contents", "List the problems.", write, [click.Option(["--bullet"], default="- ")])

        @hookimpl
        def grader_executor_options():
            return [click.Option(["--give"], type=float)]

        @hookimpl
        def grader_executor(job):
            if job.give:
                return lambda work: ((key, Result("graded", job.give, 20)) for key, files in work)
    """
    groups = "".join(f"[grader.{group}]\nextras = extras\n" for group in ("diagnoses", "targets", "executors"))
    metadata = {
        "extras-1.dist-info/METADATA": "Name: extras\nVersion: 1",
        "extras-1.dist-info/entry_points.txt": groups,
    }
    options = {"env": {"PYTHONPATH": str(write(tmp_path / "site", {"extras.py": plugin, **metadata}))}}
    work = write(tmp_path / "class", {"ada.py": "def ridge(X, y, lam): return '?'\ndef pseudoinverse(A): return A.T"})
    assert "Hint: Ask about ridge." in check("ridge", work / "ada.py", **options)["problems"]["ridge"]["feedback"]
    assert "* pseudoinverse" in grader("release", "ridge", "--contents", "--bullet", "* ", **options).stdout
    assert "--bullet goes with --contents" in grader("release", "ridge", "--bullet", "*", **options).stderr
    assert grade("ridge", work, tmp_path / "out", "--give", "7", **options)["ada"]["score"] == 7
