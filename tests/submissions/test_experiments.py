"""Experiments that no answer reads are skipped, however the notebook around them is written."""

import pytest
from basics import FULL, SET, scores
from handed_in import PARTS, archive, notebook
from support import grade, write

from grader.submissions import plan

IMPORTS, MEANS, *OTHERS = PARTS
FOR_EVER = """
def train(X, w, fit=None):
    losses = []
    while True:
        w -= 0.1 * X.T @ (X @ w)
        losses.append(w.sum())
"""
# What the answer needs, and then an experiment that would never end.
NOTEBOOKS = {
    "trains": (MEANS, "X = np.random.randn(9, 2)\nw = train(centred(X), means(X))\nprint(w)"),
    "passes_the_answer": (MEANS, "X = np.eye(2)\nw = descend(lambda w: X @ w, means(X), 10**12)\ntrain(X, w, means)"),
    "seeds": ("np.random.seed(0)\n" + MEANS, "train(np.random.rand(2, 2), noise([1, 2]))"),
    "shares_a_scalar": (
        "n, d = np.eye(1).shape\nONE = np.sqrt(n * d)\ndef means(X): return ONE * X.mean(0)",
        "train(np.eye(2), np.ones(2) * ONE, ONE)",
    ),
    "shares_settings": (
        "CONFIG = {'axis': 0, 'rate': 0.1}\ndef means(X): return X.mean(CONFIG['axis'])",
        "w = np.ones(2)\nwhile True:\n    w += CONFIG['rate'] * means(np.eye(2))",
    ),
    "reads_a_shared_array": (
        "I = np.eye(1)\ndef means(X): return I[0, 0] * X.mean(0)",
        "w = np.ones(len(I))\ntrain(I, w)\nw = means(I)\ntrain(I, w)",
    ),
    "shares_a_generator": (
        "rng = np.random.default_rng(0)\ndef means(X): return rng.permutation(X).mean(0)",
        "X = rng.normal(size=(2, 2))\ntrain(X, means(X))",
    ),
    "reuses_a_variable": (
        "w = train(np.eye(2), np.ones(2))\nw = np.ones(1)\ndef means(X): return w[0] * X.mean(0)",
        "",
    ),
    "attribute_of_the_same_name": (
        """
        SIZES = [1, 2]
        class Model:
            def __init__(self): self.w = np.ones(SIZES[0])
            def fit(self, X):
                self.w = self.w * X.mean(0)
                return self
        def means(X): return Model().fit(X).w""",
        "model = Model()\nwhile True:\n    w = model.fit(np.eye(2)).w\n    model.w -= 1",
    ),
    "local_of_the_same_name": (MEANS, "for X in iter(lambda: np.eye(2), None): pass\nmean = train(X, X)"),
    "configures_elsewhere": (
        "import warnings\nwarnings.filterwarnings('ignore')\nnp.set_printoptions(3)\n" + MEANS,
        "def main():\n    np.set_printoptions(2)\n    np.save('w', train(np.eye(2), np.ones(2)))\nmain()",
    ),
    "tests_itself": (MEANS, "assert np.allclose(train(np.eye(2), np.ones(2)), 0)"),
    "asks_where_it_is": (
        "COLAB = 'google.colab' in sys.modules\nif 'ONE' not in globals(): ONE = 1\n"
        "def means(X): return X.mean(0) * ONE + COLAB",
        "train(np.eye(2), np.ones(2))",
    ),
    "logs_under_the_guard": (
        "history = []\ndef means(X):\n    history.append(X)\n    return X.mean(0)",
        "if __name__ == '__main__':\n    while True: print(means(np.eye(2)), history)",
    ),
    "changes_folder": ("%cd homework\n" + MEANS, "np.save('w', train(np.eye(2), np.ones(2)))"),
    "takes_a_helpers_name": (
        "def loss(X): return X.mean(0)\ndef means(X): return loss(X) * max(0, 1)",
        "loss = train(np.eye(2), np.ones(2))\nfor max in iter(int, 1): means = 0",
    ),
    "shares_a_loop_variable": (
        "for i in iter(int, 1): pass\nL = []\nfor i in (0, 1): L = L + [i]\ndef means(X): return X.mean(L[0])",
        "",
    ),
    "sleeps": (MEANS, "import time\ntime.sleep(600)"),
}
NETWORK = """
import torch
import torch.nn.functional as F
from torch import nn
import matplotlib.pyplot as plt
from torchvision import datasets
torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WIDTHS = [2, 8]
class Net(nn.Module):
    def __init__(self, act=F.relu):
        super(Net, self).__init__()
        self.act, self.layer = act, nn.Linear(WIDTHS[0], WIDTHS[1]).to(device)
    def forward(self, x):
        return self.act(self.layer(x))
@torch.no_grad()
def accuracy(model, X, y):
    return (model(X.to(device)).argmax(1) == y).float().mean().item()
data = datasets.MNIST("data", download=True)
model = Net().to(device)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
for X, y in data:
    F.cross_entropy(model(X.to(device)), y).backward()
    for p in model.parameters():
        p.data -= 0.1 * p.grad
    optimiser.step()
plt.rcParams["figure.dpi"] = 90
plt.plot([accuracy(model, X, y) for X, y in data])
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    files = {f"{name}.ipynb": notebook(IMPORTS, *OTHERS, FOR_EVER, *cells) for name, cells in NOTEBOOKS.items()}
    cells = "from helpers import *\nimport helpers", MEANS, *OTHERS, "w = helpers.train(np.eye(2), means(DATA))"
    helpers = f"{IMPORTS}\n{FOR_EVER}\nDATA = train(np.eye(2), np.ones(2))"
    files["in_a_module.zip"] = archive({"hw.ipynb": notebook(*cells), "helpers.py": helpers})
    return grade(SET, write(folder / "class", files), folder / "out", "--jobs", 1)


@pytest.mark.parametrize("name", [*NOTEBOOKS, "in_a_module"])
def test_an_endless_experiment_is_never_started(rows, name):
    assert scores(rows[name]) == FULL
    assert [note.split()[0] for note in rows[name]["notes"]] == ["Skipped"]


def test_a_network_is_loaded_with_its_settings_and_without_its_training():
    program = plan({"hw.py": NETWORK.encode()}, {"Net": None, "accuracy": None}, "hw")
    assert "set_default_dtype" in program.text
    assert not any(word in program.text for word in ("MNIST", "Net()", "SGD", "backward", "plt"))
    assert program.imports == {"torch", "torch.nn.functional"}


TRAINS = """
def train(X, y):
    model = Net()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    F.cross_entropy(model(X), y).backward()
    optimiser.step()
    return model
sweep = [train(X, y) for X, y in data]
"""


def test_training_with_an_answer_that_takes_gradients_is_skipped():
    program = plan({"hw.py": (NETWORK + TRAINS).encode()}, {"train": None}, "hw")
    assert not any(word in program.text for word in ("MNIST", "sweep"))


def test_the_default_precision_is_set_under_the_guard_too():
    code = b"import torch\ndef one(): return torch.ones(1)\nif __name__ == '__main__':\n    torch.set_default_dtype(t)"
    assert "set_default_dtype" in plan({"hw.py": code}, {"one": None}, "hw").text


def test_a_helper_that_sets_a_library_up_runs_before_any_experiment_does():
    code = b"import torch\ndef one(): return torch.ones(1)\ndef learn(): torch.set_grad_enabled(True)\n"
    second = next(plan({"hw.py": code + b"started = learn()\nwhile True: one()"}, {"one": None}, "hw").wider(["one"]))
    assert "started" in second.text and "while" not in second.text
