# On every program's PYTHONPATH. The proxy is the only way out, but aiohttp and urllib3 ignore its variables by default,
# and libraries such as ccxt tell requests to.
import os
import sys
from importlib.machinery import PathFinder

# Only without the proxy does a command reach a server of its own.
OWN_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "::1")


def proxy_aiohttp(module):
    module.ClientSession.__init__.__kwdefaults__["trust_env"] = True


def proxy_requests(module):
    merge = module.Session.merge_environment_settings

    def merge_proxies(self, url, *args, **options):
        settings = merge(self, url, *args, **options)
        if module.urlparse(url).hostname in OWN_HOSTS:
            return settings
        return {**settings, "proxies": {**module.get_environ_proxies(url), **(settings["proxies"] or {})}}

    module.Session.merge_environment_settings = merge_proxies


def proxy_urllib3(module):
    from urllib.parse import urlparse

    urlopen = module.PoolManager.urlopen

    def urlopen_by_proxy(self, method, url, *args, **options):
        address = os.environ.get("HTTPS_PROXY")
        if self.proxy or not address or urlparse(url).hostname in OWN_HOSTS:
            return urlopen(self, method, url, *args, **options)
        if not hasattr(self, "by_proxy"):
            self.by_proxy = module.ProxyManager(address, headers=self.headers, **self.connection_pool_kw)
        return self.by_proxy.urlopen(method, url, *args, **options)

    module.PoolManager.urlopen = urlopen_by_proxy


PATCHES = {"aiohttp": proxy_aiohttp, "requests.sessions": proxy_requests, "urllib3.poolmanager": proxy_urllib3}


class Patcher:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path, target) if name in PATCHES else None
        if not spec or not spec.loader:
            return None
        load = spec.loader.exec_module

        def load_patched(module):
            load(module)
            PATCHES[name](module)

        spec.loader.exec_module = load_patched
        return spec


sys.meta_path.insert(0, Patcher)

# This file hides the installation's own, in which Homebrew sets its paths.
hidden = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(os.path.dirname(__file__)) + 1 :])
if hidden:
    from importlib.util import module_from_spec

    hidden.loader.exec_module(module_from_spec(hidden))
