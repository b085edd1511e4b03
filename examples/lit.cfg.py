"""`lit examples` runs the tests in odsgen. With `-Dplugin=FILE`, it runs them in `mlir-opt`."""

# lit provides `config` and `lit_config`.
# ruff: noqa: F821

import os
import shlex

import lit.formats

config.name = "examples"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.abspath(lit_config.params.get("output", "build/lit"))
# The other examples are programs, not tests.
config.excludes = set(os.listdir(config.test_source_root)) - {"poly", "toy"}
config.environment = dict(os.environ)

if plugin := lit_config.params.get("plugin"):
    path = shlex.quote(os.path.abspath(plugin))
    opt = f"mlir-opt --load-dialect-plugin={path} --load-pass-plugin={path}"
else:
    opt = "odsgen opt --defs %S/.."
    config.available_features.add("python")
config.substitutions.append(("%opt", opt))
