"""What is taken on trust about libraries. A call that is not covered here may change and keep all that it is given."""

import ast
import re
from functools import lru_cache
from typing import Literal

Manner = Literal["fresh", "copies", "views", "iterates", "stores", "unknown"]
"""A call returns a new value, a shallow copy, a part of its input, or an iterator over it; or it changes its object."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PLOTTING = _set("matplotlib mpl_toolkits seaborn plotly IPython google grader pprint logging")
KNOWN = PLOTTING | _set(
    "builtins numpy scipy torch torchvision sklearn pandas math cmath statistics fractions decimal random time "
    "itertools functools collections copy typing dataclasses abc enum numbers tqdm os sys pathlib json warnings "
    "__future__"
)
"""The functions of these leave their arguments alone, but for those in `CHANGING`."""
PROCESS = _set("sys os site warnings builtins")
"""Their settings bear on all code."""

CHANGING = re.compile(
    r"_$|\.(ndarray|Tensor|init)\.|^builtins\.\w+\.|\.(shuffle|copyto|put\w*|place|fill_diagonal|at|next|dump"
    r"|setattr|delattr)$"
)
CHANGING_OPTION = re.compile(r"out|inplace|copy|file|overwrite\w*")
SCALAR = _set("len int float complex bool str repr range device dtype finfo iinfo Path")
"""Calls whose result cannot be changed in place."""
ELEMENTWISE = _set("abs round min max pow sqrt exp log log2 log10 sin cos ceil floor float32 float64")
"""Calls that give a scalar for scalars."""
MEASURES = _set("shape ndim dtype device __name__ __doc__")
FRESH = SCALAR | _set(
    "round print display format isinstance hasattr id sum any all abs mean std var median norm dot matmul outer argmax "
    "argmin argsort zeros ones empty eye zeros_like ones_like arange linspace logspace solve inv pinv lstsq svd eigh "
    "allclose isclose array_equal normal uniform standard_normal rand randn randint integers"
)
FUNCTIONS: dict[str, Manner] = {
    **dict.fromkeys(FRESH, "fresh"),
    **dict.fromkeys(_set("list tuple set dict sorted copy deepcopy concatenate stack hstack vstack"), "copies"),
    **dict.fromkeys(_set("iter map filter zip enumerate reversed open defaultdict tqdm"), "iterates"),
    **dict.fromkeys(_set("default_rng RandomState Random Generator"), "iterates"),
}
METHODS: dict[str, Manner] = {
    **dict.fromkeys(_set("mean sum std var min max dot argmax argmin any all item round count index"), "fresh"),
    **dict.fromkeys(_set("format join startswith endswith plot scatter hist imshow predict score"), "fresh"),
    **dict.fromkeys(_set("copy clone astype tolist items keys values"), "copies"),
    **dict.fromkeys(_set("get reshape ravel flatten squeeze unsqueeze transpose view detach numpy"), "views"),
    **dict.fromkeys(_set("append extend insert add pop remove clear setdefault"), "stores"),
}
CONSUMERS = _set("sum min max any all list tuple set dict sorted")
GENERATORS = _set("default_rng RandomState Random")

SETTING = re.compile(
    r"(set(?!diff|xor|_[xyz]|_title)|use_|enable|disable|register)\w+|chdir|putenv|addsitedir"
    r"|(filter|reset)warnings|simplefilter"
)
COSMETIC = re.compile(r"print|option|thread|filter|grad_enabled|anomaly")
"""Settings that do not outlast, or do not matter beyond, the function that makes them."""
GRADIENTS_OFF = re.compile(r"(?:^|[:;]) *[\w.]*set_grad_enabled\((?!True)", re.MULTILINE)
"""Outside a `with`, this lasts until something turns gradients on again."""
SHARED = _set("path environ getcontext")
"""Parts of a library that hold its settings."""
SEEDING = re.compile(r"\w*seed\w*|set_?(rng_)?state")
DYNAMIC = _set("globals locals vars eval exec __builtins__ __globals__ f_globals f_locals builtins __main__")

NUMPY_STREAM, TORCH_STREAM, PYTHON_STREAM = STREAMS = ("~numpy", "~torch", "~random")
SEEDS = {"np.random.seed": NUMPY_STREAM, "torch.manual_seed": TORCH_STREAM}
FILES, FOLDERS, GRADIENTS = "<files>", "<folders>", "<gradients>"
SAVES = r"open|write\w*|to_(csv|pickle|json)|tofile|dump|FileHandler"
READERS = {
    FILES: re.compile(r"open|load\w*|read\w*|\w*from(txt|file)|exists|is_?(file|dir)|listdir|glob"),
    FOLDERS: re.compile(rf"{SAVES}|\w*save\w*|chdir"),
    GRADIENTS: re.compile(r"grad|step"),
    NUMPY_STREAM: re.compile(r"fit\w*|rvs|sample|split"),
}
WRITERS = {
    FILES: re.compile(rf"{SAVES}|save(?!fig)\w*|mkdir|makedirs|extract(all)?|rename|system|shutil|subprocess"),
    FOLDERS: re.compile(r"mkdir|makedirs"),
    GRADIENTS: re.compile(r"backward"),
    NUMPY_STREAM: READERS[NUMPY_STREAM],
}
"""State that no variable names, and the calls, attributes and libraries that touch it."""


def package(path: str) -> str:
    return path.partition(".")[0]


def settings(path: str) -> str:
    """The name that stands for the state of a library."""
    return "<process>" if package(path) in PROCESS else f"<{package(path)}>"


def state(path: str) -> tuple[str, ...]:
    """What is held by one who holds this part of a library."""
    shares = "." not in path or package(path) not in KNOWN or not SHARED.isdisjoint(path.split("."))
    return (*streams(path), *[settings(path)] * shares)


@lru_cache(4096)
def touched(word: str) -> tuple[frozenset[str], frozenset[str]]:
    """The unnamed state that a call or an attribute reads, and that which it writes."""
    reads, writes = (frozenset(key for key in table if table[key].fullmatch(word)) for table in (READERS, WRITERS))
    return reads, writes


def configures(path: str, call: ast.Call, in_function: bool) -> bool:
    """Whether a call may change how its library behaves afterwards."""
    *owners, name = path.split(".")
    if owners == ["builtins"] or in_function and COSMETIC.search(name):
        return False
    if package(path) not in KNOWN:
        literal = all(isinstance(value, ast.Constant) for value in [*call.args, *(o.value for o in call.keywords)])
        if literal and not in_function:
            return True
    changes_part = len(owners) > 1 and (METHODS.get(name) == "stores" or name == "update")
    return changes_part and not path.startswith(("numpy", "torch")) or bool(SETTING.fullmatch(name))


def streams(path: str) -> tuple[str, ...]:
    """The shared random generators that this part of a library may draw from."""
    top = package(path)
    if path.rpartition(".")[2] in GENERATORS:
        return ()
    if top in ("torch", "torchvision"):
        return (TORCH_STREAM,)
    if top == "random":
        return (PYTHON_STREAM,)
    if top in ("sklearn", "seaborn") or re.match(r"numpy\.random|scipy\.(stats|sparse|optimize|cluster)", path):
        return (NUMPY_STREAM,)
    return () if top in KNOWN else STREAMS


def manner(path: str, call: ast.Call) -> Manner:
    """What a call to a library's function does with its arguments."""
    top, name = package(path), path.rpartition(".")[2]
    if top in PLOTTING or top in ("math", "time") or ".testing." in path:
        return "fresh"
    if top not in KNOWN or CHANGING.search(path) or has_changing_option(call):
        return "unknown"
    if top == "numpy":
        import numpy

        function = vars(numpy).get(name)
        inputs = function.nin if isinstance(function, numpy.ufunc) else {"dot": 2, "clip": 3}.get(name)
        if inputs or len(call.args) > 3:  # a further argument is where the result goes
            return "fresh" if len(call.args) <= (inputs or 3) else "unknown"
    if name == "sum" and top == "builtins" and len(call.args) + len(call.keywords) > 1:
        return "copies"  # it may join lists
    return "iterates" if top == "itertools" else FUNCTIONS.get(name, "views")


def has_changing_option(call: ast.Call) -> bool:
    return any(CHANGING_OPTION.fullmatch(option.arg or "") for option in call.keywords)
