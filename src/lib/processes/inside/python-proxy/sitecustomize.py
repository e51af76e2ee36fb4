# On every program's PYTHONPATH, because aiohttp ignores the proxy variables unless a session is told to trust them.
import os
import sys
from importlib.machinery import PathFinder


class TrustingAiohttp:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path, target) if name == "aiohttp" else None
        if not spec or not spec.loader:
            return None
        load = spec.loader.exec_module

        def load_trusting(module):
            load(module)
            module.ClientSession.__init__.__kwdefaults__["trust_env"] = True

        spec.loader.exec_module = load_trusting
        return spec


sys.meta_path.insert(0, TrustingAiohttp)

# This file hides the installation's own, in which Homebrew sets its paths.
hidden = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(os.path.dirname(__file__)) + 1 :])
if hidden:
    from importlib.util import module_from_spec

    hidden.loader.exec_module(module_from_spec(hidden))
