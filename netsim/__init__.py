"""Connectionist models of attention and diffusion models, in one engine.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import pkgutil

import lazy_loader

# In a checkout, `architectures/` and `experiments/` lie beside this folder, not inside it.
__path__ = pkgutil.extend_path(__path__, __name__)
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
