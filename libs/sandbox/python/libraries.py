"""Lists the libraries for analysis that can be imported in the sandbox."""

import builtins
from importlib import metadata
from importlib.util import find_spec

MODULES = {
    "pandas": "pandas",
    "numpy": "numpy",
    "matplotlib": "matplotlib",
    "seaborn": "seaborn",
    "scipy": "scipy",
    "statsmodels": "statsmodels",
    "scikit-learn": "sklearn",
}


def described(name: str) -> str:
    try:
        return f"{name} {metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return name


found = [{"library": described(name)} for name, module in MODULES.items() if find_spec(module)]
vars(builtins)["save_table"]("libraries", found)
