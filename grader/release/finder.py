"""A handout installs this as `grader.py`. It puts the real package in its own place.

That is the staff's theory-grader if it is installed, and otherwise the copy in one of the handouts. Either hands
each check over to the copy that its own handout shipped. Each handout keeps its copy in a folder of its own, so
installing or removing one harms nothing else.
"""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

copies = [copy for entry in sys.path for copy in Path(entry).glob("grader_handout_*/checker/grader/__init__.py")]
# The copies of the first release cannot hand a check over.
copies.sort(key=lambda copy: ((copy.parent / "sets/shipped.py").exists(), copy.stat().st_mtime), reverse=True)
newest_first = [copy.parents[1] for copy in copies]
editable = (finder.find_spec("grader", None) for finder in sys.meta_path)
installed = (PathFinder.find_spec("grader", [str(entry)]) for entry in (*sys.path, *newest_first))
spec = next(spec for spec in (*editable, *installed) if spec and spec.loader and spec.submodule_search_locations)
sys.modules["grader"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["grader"])  # type: ignore[union-attr]

if __name__ == "__main__":
    import_module("grader.cli").main()
