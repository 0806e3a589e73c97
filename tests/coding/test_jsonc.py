import json

from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.coding import jsonc

GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' /* a "b", } */ ', " // it's ], {\n"])
ATOMS = st.sampled_from(["1.50", "null", '"http://a/*b"', '"\\"größer\\\\"', '"\\u00e9,]"'])


@st.composite
def container(draw, depth=2, is_object=True):
    """The text of an object or a list, with comments and a last comma wherever they may stand."""
    items = []
    for name in draw(st.lists(st.sampled_from("abc"), unique=True, min_size=depth < 2)):
        value = draw(ATOMS | container(depth - 1, draw(st.booleans())) if depth else ATOMS)
        key = f'"{name}"{draw(GAPS)}:{draw(GAPS)}' if is_object else ""
        items.append(f"{draw(GAPS)}{key}{value}{draw(GAPS)}")
    inside = ",".join(items) + (draw(st.sampled_from(["", ","])) if items else "") + draw(GAPS)
    return f"{{{inside}}}" if is_object else f"[{inside}]"


@given(container(), GAPS)
def test_adding_changes_nothing_else_and_removing_restores_every_character(inner, gap):
    text, value = f'\ufeff{gap}{{"x": {inner}, "list": [{inner}{gap}]}}{gap}', {"é": ["//"]}
    old = jsonc.loads(text)

    in_object, in_list = jsonc.add(text, ("x", "new", 0), value), jsonc.add(text, ("list", 0), value)

    assert jsonc.loads(in_object) == old | {"x": old["x"] | {"new": [value]}}
    assert jsonc.loads(in_list) == old | {"list": [*old["list"], value]}
    assert jsonc.remove(in_list, ("list", 1)) == text
    # An empty container with a line break in it is taken for one that was made for the item.
    assert jsonc.remove(in_object, ("x", "new", 0)) == text or not old["x"]


@given(container().filter(lambda text: len(jsonc.loads(text)) > 1), st.integers(0, 2))
def test_any_item_can_be_removed(text, at):
    old = jsonc.loads(text)
    name = list(old)[at % len(old)]
    assert jsonc.loads(jsonc.remove(text, (name,))) == {key: old[key] for key in old if key != name}


def test_a_new_file_is_laid_out_as_usual():
    assert jsonc.add(jsonc.EMPTY, ("a", "b", 0), 1) == json.dumps({"a": {"b": [1]}}, indent=2) + "\n"
