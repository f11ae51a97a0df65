"""Chooses the libraries that a student process finds already imported, and warms them up."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from grader.sandbox.interpreter import CORES


def _within(package: str, names: str) -> set[str]:
    return {f"{package}.{name}" for name in names.split()}


# The groups are coarse, so that a class needs few templates however its imports vary.
_LINALG = {"scipy.linalg"}
_SCIPY = _LINALG | _within("scipy", "integrate interpolate optimize sparse.linalg spatial special stats")
_DATA = _SCIPY | {"pandas"} | _within("sklearn", "datasets linear_model metrics model_selection svm")
_PLOTS = {"matplotlib.pyplot", "matplotlib.backends.backend_agg"}
_GROUPS = {
    "matplotlib": _PLOTS,
    "mpl_toolkits": _PLOTS,
    "pylab": _PLOTS,
    "pandas": _DATA,
    "sklearn": _DATA,
    "seaborn": _DATA | _PLOTS | {"seaborn"},
    "torch": {"torch"},
    "torchvision": {"torch", "torchvision"},
    "sympy": {"sympy"},
    "numba": {"numba"},
    "IPython": {"IPython"},
    "pytest": {"pytest"},
    "cvxpy": _SCIPY | {"cvxpy"},
}


def to_preload(imports: Iterable[str]) -> frozenset[str]:
    """Return the slow modules to import ahead of code that has these imports."""
    modules: set[str] = set()
    for name in imports:
        package, _, rest = name.partition(".")
        if package == "scipy":
            modules |= _LINALG if rest.partition(".")[0] in ("", "linalg") else _SCIPY
        else:
            modules.update(_GROUPS.get(package, ()))
    return frozenset(modules)


def load(required: Iterable[str], optional: Iterable[str]) -> None:
    os.cpu_count = lambda: CORES
    for name in required:
        import_module(name)
    for name in optional:
        with suppress(ImportError):  # The student's own import then fails, on their own line.
            import_module(name)
    _warm()
    if torch := sys.modules.get("torch"):
        _hide_gpus(torch)
    if caching := sys.modules.get("numba.core.caching"):
        # With `cache=True`, numba looks for a function's source file, and a notebook's cell has none.
        caching.FunctionCache.__new__ = lambda cls, function: caching.NullCache()


def _hide_gpus(torch: Any) -> None:
    def refuse(*arguments: Any, **options: Any) -> NoReturn:
        raise RuntimeError("Grading has no GPU. Keep your tensors and models on the CPU")

    torch.cuda._lazy_init = torch.cuda.set_device = refuse
    torch.backends.mps.is_available = lambda: False


def _warm() -> None:
    """Do once what each forked process would otherwise repeat."""
    numpy = import_module("numpy")
    for linalg in [*filter(None, map(sys.modules.get, ("numpy.linalg", "scipy.linalg")))] * 10:
        rows = numpy.ones((30, 20))
        square = numpy.eye(20) + 0.5 * rows.T @ rows / len(rows)
        vector = numpy.zeros_like(square[0]) - numpy.dot(linalg.inv(square), linalg.solve(square, square[0].copy()))
        linalg.norm(linalg.cholesky(square) @ vector**2) + linalg.svd(rows, full_matrices=False)[1].mean()
    if torch := sys.modules.get("torch"):
        _warm_torch(torch)
    if "sklearn" in sys.modules:  # The first fit reads /proc/self/maps, which a student's worker may not.
        import_module("sklearn.cluster").KMeans(1, n_init=1, random_state=0).fit([[0.0], [1.0]])


def _warm_torch(torch: Any) -> None:
    """Pay torch's one-time costs.

    The first optimizer imports for a second, and each operator is linked and set up on its first use.
    """
    nn = torch.nn
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for dtype, kind in ((torch.float64, torch.optim.SGD), (torch.float32, torch.optim.Adam)):
            net = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1)).to(dtype)
            inputs, optimizer = torch.tensor(torch.ones(64, 2).numpy()).to(dtype), kind(net.parameters(), 0.1)
            for loss in (nn.MSELoss(), nn.BCEWithLogitsLoss(), lambda a, b: ((a - b) ** 2).mean()) * 3:
                optimizer.zero_grad()
                loss(net(inputs), inputs[:, :1]).backward()
                optimizer.step()
