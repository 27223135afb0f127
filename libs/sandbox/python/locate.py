"""Says where this Python keeps its code, so that the sandbox can show that and nothing else."""

import json
import os
import site
import sys
import sysconfig

packages = site.getsitepackages()
if sys.prefix == sys.base_prefix:
    packages.insert(0, site.getusersitepackages())

json.dump(
    {
        "version": sys.version_info[:2],
        "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
        "home": sys.base_prefix,
        "standard_library": sysconfig.get_path("stdlib"),
        "packages": [folder for folder in packages if os.path.isdir(folder)],
    },
    sys.stdout,
)
