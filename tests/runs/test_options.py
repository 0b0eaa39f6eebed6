"""The shape of the code, beyond the direction of imports that `make check` enforces."""

from dataclasses import fields

import redtopk
from redtopk.cli.commands import command
from redtopk.options import Stages


def test_each_keyword_belongs_to_one_stage():
    names = [field.name for stage in Stages.__annotations__.values() for field in fields(stage)]
    assert sorted(names) == sorted(["k", "method", *redtopk.Options.__annotations__])


def test_each_keyword_is_a_flag():
    flags = {parameter.name for this in (command, command.commands["mine"]) for parameter in this.params}
    assert redtopk.Options.__annotations__.keys() - flags == {"monitor"}
