# On the PYTHONPATH of a skill that holds a key, so that Python imports nothing from the chat's folder.
# PYTHONSAFEPATH would also keep a skill's script from importing the files beside it, and needs Python 3.11.
import os
import sys
from importlib.machinery import FileFinder, PathFinder
from importlib.util import module_from_spec

FILES = os.path.join(os.environ.get("BELLHOP_FILES", os.devnull), "")
# A virtual environment there is the interpreter that the command chose.
LIBRARIES = os.path.join(os.path.realpath(sys.prefix), "lib", "")


def find_nothing(path):
    folder = os.path.join(os.path.realpath(path), "")
    # Python also asks about the script itself, to learn whether it is an archive.
    if folder.startswith(FILES) and not folder.startswith(LIBRARIES) and not os.path.isfile(path):
        return FileFinder(path)
    raise ImportError


sys.path_hooks.insert(0, find_nothing)
sys.path_importer_cache.clear()

# This file hides the next one on the path.
hidden = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != os.path.dirname(__file__)])
if hidden:
    hidden.loader.exec_module(module_from_spec(hidden))
