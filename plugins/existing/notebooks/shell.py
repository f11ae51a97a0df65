"""An IPython shell without a kernel. It is built once, and each student's process is forked with it ready."""
# mypy: allow-untyped-calls

import io
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.api.formats import provide

from ..serving import describe, tidy
from ..steps import ProgramStep, StepOutcome
from .assertions import Assertions

MOST_FIGURES = 12
MOST_PIXELS = 1200
"""The longest side of a figure that is drawn for a marker."""
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")
IDLE_MAGICS = ("pip", "conda", "mamba", "autoreload", "aimport", "pinfo", "pinfo2", "debug", "pdb")


class Compiler(CachingCompiler):
    """Gives a cell's code the name of its step, so that a traceback says which cell it came from."""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return Shell.instance().step.name


class LastValue(DisplayHook):
    """Keeps the value of a cell's last expression, and formats it only if a marker will see it."""

    def __call__(self, result: Any = None) -> None:
        self.check_for_underscore()
        if result is not None and not self.quiet():
            self.update_user_ns(result)
            self.fill_exec_result(result)
            if Shell.instance().step.draw:
                Shell.instance().display_pub.publish(self.compute_format_data(result)[0])


class Displays(DisplayPublisher):
    """Drops what `display` shows, unless a marker will see it."""

    def publish(self, data: Any, *arguments: Any, **options: Any) -> None:
        shell = Shell.instance()
        if shell.step.draw and (png := data.get("image/png")):
            from base64 import b64decode

            shell.figures.append(png if isinstance(png, bytes) else b64decode(png))
        elif shell.step.draw and "text/plain" in data:
            print(tidy(data["text/plain"]))

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    step = ProgramStep("cell", "<start>")
    """The step that is running."""
    figures: list[bytes]
    _error: BaseException | None = None
    _is_outermost = False
    _assertions: Assertions | None = None

    def run_step(self, step: ProgramStep, is_test: bool = False) -> tuple[StepOutcome, Any]:
        """Run a cell. Return its outcome, and the value of its last expression."""
        if step.cut == 0:
            return StepOutcome(), None
        self.step, self.figures, self._error, self._is_outermost = step, [], None, True
        self._assertions = Assertions() if is_test else None
        if step.prelude:
            exec(step.prelude, self.user_ns)
        result = self.run_cell(step.code, store_history=True)
        self.show_figures()
        error = next(
            (each for each in (self._error, result.error_before_exec, result.error_in_exec) if each is not None), None
        )
        fault = None if error is None else describe(error, step.name)
        if fault and self._assertions and isinstance(error, AssertionError):
            self._assertions.explain(fault, step.name)
        return StepOutcome(fault, figures=self.figures), result.result

    @contextmanager
    def undisplayed(self) -> Iterator[None]:
        """Drop what is displayed meanwhile, even in the middle of a cell that a marker will see."""
        step, self.step = self.step, ProgramStep("cell", self.step.name)
        try:
            yield
        finally:
            self.step = step

    def show_figures(self, *arguments: Any, **options: Any) -> None:
        """Close every figure, as Jupyter does after a cell and in `plt.show`. Only those for a marker are drawn."""
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and (numbers := pyplot.get_fignums()):
            try:
                for number in numbers if self.step.draw else ():
                    self._draw(pyplot.figure(number))
            finally:
                pyplot.close("all")

    def _draw(self, figure: Any) -> None:
        if len(self.figures) < MOST_FIGURES and (figure.axes or figure.images or figure.texts):
            png = io.BytesIO()
            try:
                figure.savefig(
                    png, format="png", dpi=min(80, MOST_PIXELS / max(figure.get_size_inches())), bbox_inches="tight"
                )
                self.figures.append(png.getvalue())
            except Exception as error:  # Marks must not depend on whether a figure was drawn.
                print(f"The figure could not be drawn: {error}")

    def transform_ast(self, node: Any) -> Any:
        """A magic such as `%%time` comes here again with its own code, which is left alone."""
        if self._is_outermost:
            self._is_outermost = False
            if self.step.cut:
                node.body = [statement for statement in node.body if statement.end_lineno < self.step.cut]
            if self._assertions:
                self._assertions.watch(node)
        return super().transform_ast(node)

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        """Keep the exception, which a magic may have caught. Formatting it would take longer than most cells."""
        if self._error is None:
            self._error = (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        return {}

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep all that a cell prints."""
        return nullcontext()

    def system(self, command: str) -> None:
        """Run `!command` without a terminal, which confinement does not grant. Nothing is ever installed."""
        if not INSTALLS.search(command):
            sys.stdout.flush()
            done = subprocess.run(self.var_expand(command, depth=1), shell=True, stderr=subprocess.STDOUT)
            self.user_ns["_exit_code"] = done.returncode

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def warm() -> None:
    """Build the shell, and do once what each student's process would otherwise do for the first time."""
    shell: Any = Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        compiler_class=Compiler,
        displayhook_class=LastValue,
        display_pub_class=Displays,
    )
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    shell.db = {}  # `%cd` and `%store` would write to a folder that confinement does not grant.
    warnings.filterwarnings("ignore", "To exit: use")
    provide(["colab", "tqdm"], {})
    shell.extension_manager.loaded.add("autoreload")
    for name in IDLE_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    code = "def f(x):\n    return [x + 1 for _ in 'a']\nassert f(1) == [2]\nf(2)"
    for text in (code, "%matplotlib inline\nassert not f(1)", "f(") * 3:
        shell.run_step(ProgramStep("cell", "<start>", text), is_test=True)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.switch_backend("agg")
        vars(pyplot)["show"] = shell.show_figures
        shell.run_step(ProgramStep("cell", "<start>", _FIRST_PLOT, draw=True))
    shell.reset(new_session=True)


_FIRST_PLOT = """\
import matplotlib.pyplot as plt
plt.plot([0, 1], label="$x^2$"); plt.scatter([0], [0]); plt.legend(); plt.title("A first plot");
"""
