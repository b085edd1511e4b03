from pathlib import Path

from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.importers.architectures import import_data_layouts
from odsgen.generator.importers.costs import import_costs

FOLDER = Path(__file__).parents[3] / "defs" / "imported"


def test_importing_the_costs_again_gives_the_committed_file():
    assert (
        import_costs("wasm", find_tool) == (FOLDER / "wasm/wasm_costs.ods").read_text()
    )


def test_importing_the_layouts_again_gives_the_committed_file():
    assert import_data_layouts(find_tool) == (FOLDER / "data_layouts.ods").read_text()
