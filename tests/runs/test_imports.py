"""No module needs itself, through any others. import-linter sees only the packages."""

from graphlib import TopologicalSorter

import grimp


def test_no_imports_go_in_a_circle():
    graph = grimp.build_graph("redtopk", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
