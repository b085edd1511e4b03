import pytest

from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.runtime.support.diagnostics import Error


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, answer):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\necho '{answer}'\n")
        path.chmod(0o755)
        return str(path)

    return install


def test_the_suffixed_name_comes_first(install):
    install("llc", "LLVM version 22.1.0")
    suffixed = install("llc-22", "Debian LLVM version 22.1.0")
    assert find_tool("llc") == suffixed


def test_llvm_config_knows_the_rest(install, tmp_path):
    install("llvm-config-22", tmp_path / "bin")
    linker = install("bin/ld.lld", "Debian LLD 22.1.0 (compatible with GNU linkers)")
    assert find_tool("ld.lld") == linker


def test_an_older_llvm_is_refused(install):
    install("llc", "Debian LLVM version 14.0.6")
    with pytest.raises(Error, match=r"(?s)apt install llvm-22.*is version 14"):
        find_tool("llc")


@pytest.mark.parametrize(
    ("name", "package"),
    [("ld.lld", "lld-22"), ("mlir-opt", "mlir-22-tools"), ("qemu-i386", "qemu-user")],
)
def test_a_missing_tool_names_its_package(install, name, package):
    with pytest.raises(Error, match=f"apt install {package}`"):
        find_tool(name)
