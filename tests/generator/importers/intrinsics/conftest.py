import pytest

from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.importers.intrinsics import records
from odsgen.generator.importers.intrinsics.survey import Installation


@pytest.fixture(scope="session")
def llvm():
    return Installation.of(find_tool("llvm-tblgen"))


@pytest.fixture(scope="session")
def known(llvm):
    return records.read_intrinsics(llvm.tblgen, llvm.include)
