"""What a handout and the project ask pip for, and tell students, on hosts that the tests cannot run on."""

import sys
from importlib import metadata
from zipfile import ZipFile

import pytest
from basics import SET, changed
from packaging.requirements import Requirement
from support import grader, run, write

INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64", "extra": ""}
APPLE_SILICON = INTEL_MAC | {"platform_machine": "arm64"}
CPU_BUILD = "pip install torch --index-url https://download.pytorch.org/whl/cpu"
SMALL_SET = '''
    from grader import Settings, problem

    settings = Settings(requires={})

    @problem(points=1, inputs=lambda rng, size: dict(x=size + rng.random()))
    def double(x: float) -> float:
        """2 x."""
'''


def allows_numpy(version, lines, host):
    wanted = [each for each in map(Requirement, lines) if each.name == "numpy"]
    return all(version in each.specifier for each in wanted if not each.marker or each.marker.evaluate(host))


def test_the_project_keeps_an_intel_mac_on_the_numpy_that_its_torch_needs():
    lines = metadata.requires("theory-grader")
    assert not allows_numpy("2.0", lines, INTEL_MAC)
    assert allows_numpy("1.26.4", lines, INTEL_MAC) and allows_numpy("2.0", lines, APPLE_SILICON)


@pytest.mark.parametrize("requires", [[], ["torch"]])
def test_only_a_torch_handout_limits_numpy_and_gives_the_line_for_a_cpu_build(tmp_path, requires):
    write(tmp_path, {"problems/hw.py": SMALL_SET.format(requires), "reference/hw.py": "def double(x): return 2 * x"})
    assert grader("release", "problems/hw.py", "--out", "handout", cwd=tmp_path).returncode == 0
    with ZipFile(next(tmp_path.glob("handout/*.whl"))) as wheel:
        [fields] = [wheel.read(name).decode() for name in wheel.namelist() if name.endswith("/METADATA")]
    lines = [line.removeprefix("Requires-Dist: ") for line in fields.splitlines() if line.startswith("Requires-Dist")]
    assert allows_numpy("2.0", lines, INTEL_MAC) == (not requires)
    assert allows_numpy("2.0", lines, APPLE_SILICON) and not allows_numpy("1.20", lines, APPLE_SILICON)
    for page in ("README.md", "hw.html"):
        assert (CPU_BUILD in (tmp_path / "handout" / page).read_text()) == bool(requires)


def test_on_colab_the_last_step_does_not_need_the_notebook_to_be_on_disk():
    code = changed(f"sys.modules['google.colab'] = os\nimport grader\ngrader.check({str(SET)!r})")
    assert "upload that file" in run(sys.executable, "-c", code)
