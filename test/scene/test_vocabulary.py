import re
from collections import Counter
from pathlib import Path

import pytest

from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.records import COLORS
from scene_reasoning.scene.vocabulary import MOST_BYTES, SHIPPED, load_vocabulary


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "nouns.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_vocabulary(str(path))

    return load


def test_the_shipped_nouns_are_well_formed():
    nouns = load_vocabulary()
    assert sum(noun.role == "object" and not noun.abstract for noun in nouns.values()) >= 1000
    assert len(re.findall(r"^\w.*: \{", SHIPPED.read_text(), re.MULTILINE)) == len(nouns), "a noun is listed twice"
    words = Counter(word.replace("-", " ") for noun in nouns.values() for word in (noun.name, *noun.synonyms))
    assert [word for word, count in words.items() if count > 1] == []
    assert [name for name in nouns if len(name.split()) > 3 or set(name.split()) & set(COLORS)] == ["orange"]
    assert {name for name, noun in nouns.items() if noun.abstract} <= {noun.broader for noun in nouns.values()}


def test_lookup():
    nouns = load_vocabulary()
    assert {nouns[word].name for word in ("sofa", "couch", " Settees ")} == {"sofa"}
    assert nouns["t shirt"].name == "t-shirt"
    assert nouns.get("flux capacitor") is None
    assert nouns.ancestors("soup tin") == ("can", "container", "object")
    assert nouns.is_a("armchair", "furniture")
    assert nouns.is_a("couch", "sofa")
    assert not nouns.is_a("chair", "armchair")
    assert nouns.is_a("flux capacitor", "thing")
    assert not nouns.is_a("flux capacitor", "tool")


def test_flags_are_inherited_but_abstract_is_not():
    nouns = load_vocabulary()
    assert (nouns["kitchen sink"].fixed, nouns["kitchen sink"].holds, nouns["kitchen sink"].abstract) == (True, True, False)
    assert nouns["television"].display
    assert not nouns["coat rack"].holds
    assert [nouns[name].role for name in ("tiled wall", "chair leg", "cat", "mug")] == ["structure", "part", "person", "object"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_list_extends(load, encoding):
    nouns = load("# Ours\r\n- Crème  Torch\r\n- no\r\n- 007\r\n- null\r\n".encode(encoding))
    assert set(nouns) - set(load_vocabulary()) == {"crème torch", "no", "007", "null"}
    assert nouns.ancestors("no") == ("object",)
    assert len(nouns) == len(load_vocabulary()) + 4


def test_facts_are_inherited_and_overridden(load):
    nouns = load("- kanban bin: {broader: Dustbin, synonyms: KLT}\n- mug: {size: [0.1, 0.3]}\n- jig:\n")
    assert (nouns["klt"].broader, nouns["klt"].size, nouns["klt"].holds) == ("trash can", nouns["trash can"].size, True)
    assert (nouns["coffee mug"].size, nouns["mug"].broader) == ((0.1, 0.3), "cup")
    assert "jig" in nouns
    assert load_vocabulary()["mug"].size != (0.1, 0.3)


@pytest.mark.parametrize("text", ["- couch", "couch: {synonyms: [sofa]}"])
def test_a_synonym_becomes_the_name(load, text):
    nouns = load(text)
    assert {nouns[word].name for word in ("sofa", "couch", "settee")} == {"couch"}
    assert nouns.ancestors("loveseat")[:2] == ("couch", "seat")
    assert len(nouns) == len(load_vocabulary())


def test_the_users_meaning_of_a_word_wins(load):
    nouns = load("pallet truck: {broader: cart}\nklt: {broader: bin, synonyms: [storage tote]}")
    assert nouns["pallet truck"].broader == "cart"
    assert "pallet truck" not in nouns["pallet jack"].synonyms
    assert nouns["storage tote"].name == "klt"


def test_plurals_and_repeats_of_shipped_nouns_add_nothing(load):
    assert dict(load("- Mugs\n- mug\n- Mug\n- knives")) == dict(load_vocabulary())


def test_replacing_keeps_only_what_naming_needs(load):
    nouns = load("replace: yes\nnouns: [soup can, tool, gizmo]")
    assert {name for name, noun in nouns.items() if noun.role == "object" and not noun.abstract} == {"soup can", "tool", "gizmo"}
    assert nouns["soup can"].size == load_vocabulary()["soup can"].size
    assert nouns.ancestors("soup can") == ("can", "container", "object")
    assert "wall" in nouns
    assert "hand" in nouns
    assert "sofa" not in nouns


def test_the_shipped_file_is_a_valid_users_file(load):
    assert dict(load(SHIPPED.read_bytes())) == dict(load_vocabulary())


def test_the_examples_in_the_manual(load):
    examples = re.findall(r"```yaml\n(.*?)```", (Path(__file__).parents[2] / "docs/vocabulary.md").read_text(), re.DOTALL)
    assert len(examples) == 3
    assert all("kanban bin" in load(example) for example in examples)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no nouns"),
        ("mug\nbowl", "lists no nouns"),
        ("- [mug", "not valid YAML"),
        (b"- caf\xe9 cup", "not valid YAML"),
        ("- [mug, bowl]", "not a list"),
        ("- mug\n-\n", "1 to 60 characters"),
        ("jig: {colour: red}", "jig.colour: unknown key"),
        ("jig: {size: [2, 1]}", "least length first"),
        ("jig: {size: [0, nan]}", "jig.size"),
        ("jig: {role: pet}", "jig.role"),
        ("jig: {broader: gizmo}", '"gizmo", which is not a noun'),
        ("jig: {broader: rig}\nrig: {broader: jig}", "jig -> rig -> jig"),
        ("object: {broader: mug}", "it is the broadest"),
        ("replace: true", "nouns: Field required"),
        ("- jig\n- Jig: {holds: true}", '"jig" twice'),
        ("jig: {holds: true}\njig: {fixed: true}", '"jig" twice'),
        ("jig: {synonyms: [aid]}\nrig: {synonyms: [aid]}", 'already means "rig"'),
        ("jig: {synonyms: [crate]}", 'already means "crate"'),
        pytest.param("#" * (MOST_BYTES + 1), "larger than 1 MB", id="large"),
    ],
)
def test_a_wrong_file_is_explained(load, text, message):
    with pytest.raises(SettingsError, match=message) as caught:
        load(text)
    assert "nouns.yaml" in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(SettingsError, match=r"Cannot read the vocabulary .*absent\.yaml"):
        load_vocabulary(str(tmp_path / "absent.yaml"))
