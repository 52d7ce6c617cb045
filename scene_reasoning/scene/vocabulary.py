"""The nouns that objects are named with: a tree of broader words, with what is known of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, ValidationError

from scene_reasoning.config import explain
from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.english import singular

Role: TypeAlias = Literal["object", "structure", "part", "person"]
Trait: TypeAlias = Literal["furniture", "legs", "worktop", "flat", "open", "worn", "ground"]
Frequency: TypeAlias = Literal["common", "normal", "rare"]

SHIPPED = Path(__file__).parent.parent / "data" / "vocabulary.yaml"
ROOT = "object"
MOST_BYTES = 1_000_000
MOST_LETTERS = 60
_INHERITED = ("size", "role", "fixed", "display", "holds", "traits")


@dataclass(frozen=True)
class Noun:
    name: str
    broader: str | None = None
    """What it is a kind of. Only the root has none."""
    size: tuple[float, float] = (0.01, 5.0)
    """The least and greatest plausible length of its longest side, in metres."""
    synonyms: tuple[str, ...] = ()
    frequency: Frequency = "normal"
    """How often it is met indoors."""
    abstract: bool = False
    """A general word, reached through its kinds and never matched to a picture."""
    role: Role = "object"
    fixed: bool = False
    """Built in, so it never moves."""
    display: bool = False
    """It has a screen or another face whose picture may change."""
    holds: bool = False
    """Other things can be in it."""
    traits: tuple[Trait, ...] = ()
    """What decides how it stands and carries things. docs/vocabulary.md explains each."""
    whole: str | None = None
    """For a part, the noun that a sight of it stands for."""


def normalized(phrase: str) -> str:
    return " ".join(phrase.lower().split())


def _key(phrase: str) -> str:
    return normalized(phrase.replace("-", " ").replace("_", " ").replace("\u2019", "'"))


class Vocabulary(Mapping[str, Noun]):
    """Iterates over names, and finds a noun by its name, a synonym or the plural of either, in any case."""

    def __init__(self, nouns: Iterable[Noun]) -> None:
        self._nouns = {noun.name: noun for noun in nouns}
        self._by_word = {_key(word): noun for noun in self._nouns.values() for word in noun.synonyms}
        self._by_word |= {_key(name): noun for name, noun in self._nouns.items()}

    def __getitem__(self, word: str) -> Noun:
        if noun := self._nouns.get(word) or self._by_word.get(_key(word)) or self._by_word.get(singular(_key(word))):
            return noun
        raise KeyError(word)

    def __iter__(self) -> Iterator[str]:
        return iter(self._nouns)

    def __len__(self) -> int:
        return len(self._nouns)

    def ancestors(self, name: str) -> tuple[str, ...]:
        """Its broader words, nearest first. A word that is not known is just an object."""
        if name not in self:
            return (ROOT,)
        found = []
        noun = self[name]
        while noun.broader:
            found.append(noun.broader)
            noun = self._nouns[noun.broader]
        return tuple(found)

    def is_a(self, name: str, general: str) -> bool:
        """Whether `name` means `general` or a kind of it."""
        name, general = (self[word].name if word in self else normalized(word) for word in (name, general))
        return name == general or general in self.ancestors(name)


def _word(text: str) -> str:
    if not 0 < len(_key(text)) <= MOST_LETTERS:
        raise ValueError(f"a noun has 1 to {MOST_LETTERS} characters")
    return normalized(text)


def _ordered(size: tuple[float, float]) -> tuple[float, float]:
    if size[0] > size[1]:
        raise ValueError("write the least length first, as in [0.1, 0.3]")
    return size


def _by_name(nouns: Any) -> Any:
    """Nouns in a list or a mapping, each bare or with its facts, as one mapping."""
    if not isinstance(nouns, list | dict):
        return nouns
    found: dict[str, Any] = {}
    for item in nouns if isinstance(nouns, list) else [nouns]:
        if isinstance(item, list):
            raise ValueError("each item is a noun, not a list")
        for name, facts in item.items() if isinstance(item, dict) else [(item, "")]:
            if found.setdefault(normalized(name), facts or {}) != (facts or {}):
                raise ValueError(f'it gives "{normalized(name)}" twice, with different facts')
    return found


class _Loader(yaml.CBaseLoader):
    """Leaves every scalar a string, so that "no" and "007" stay nouns, and lets no key hide an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            [(key, _)] = Counter(key.value for key, _ in node.value).most_common(1)
            raise yaml.YAMLError(f'it gives "{key}" twice')
        return mapping


_Word: TypeAlias = Annotated[str, AfterValidator(_word)]


class _Facts(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    broader: _Word | None = None
    size: Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_ordered)] | None = None
    synonyms: Annotated[tuple[_Word, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = ()
    frequency: Frequency | None = None
    abstract: bool | None = None
    role: Role | None = None
    fixed: bool | None = None
    display: bool | None = None
    holds: bool | None = None
    traits: tuple[Trait, ...] | None = None
    whole: _Word | None = None


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    replace: bool = False
    nouns: Annotated[dict[_Word, _Facts], BeforeValidator(_by_name), Field(min_length=1)]


_Stated: TypeAlias = dict[str, dict[str, Any]]
"""For each noun, only the facts that a file gives."""


def _parse(text: bytes, path: Path) -> tuple[_Stated, bool]:
    try:
        content = yaml.load(text, _Loader)
        has_sections = isinstance(content, dict) and not content.keys().isdisjoint(_File.model_fields)
        if not content or isinstance(content, str):
            raise SettingsError(f'{path} lists no nouns. Write one a line, each after "- ".')
        file = _File.model_validate(content if has_sections else {"nouns": content})
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        raise SettingsError(f"Wrong vocabulary in {path}: {explain(error)}") from None
    return {name: facts.model_dump(exclude_defaults=True) for name, facts in file.nouns.items()}, file.replace


def _resolve(stated: _Stated, path: Path) -> Vocabulary:
    """Links each noun to its broader word and hands facts down the tree."""
    index = Vocabulary(Noun(name, synonyms=facts.get("synonyms", ())) for name, facts in stated.items())
    done = {ROOT: Noun(ROOT, **stated[ROOT])}
    for start in stated:
        chain = [start]
        while chain[-1] not in done:
            broader = stated[chain[-1]].get("broader", ROOT)
            if broader not in index:
                raise SettingsError(
                    f'In {path}, the broader word of "{chain[-1]}" is "{broader}", which is not a noun. Add it to the file.'
                )
            if index[broader].name in chain:
                raise SettingsError(f"In {path}, the broader words run in a circle: {' -> '.join([*chain, broader])}. Change one of them.")
            chain.append(index[broader].name)
        parent = done[chain.pop()]
        for name in reversed(chain):
            facts: dict[str, Any] = {key: getattr(parent, key) for key in _INHERITED} | stated[name] | {"broader": parent.name}
            parent = done[name] = Noun(name, **facts)
    return Vocabulary(done[name] for name in stated)


@lru_cache(maxsize=1)
def _shipped() -> tuple[_Stated, Vocabulary]:
    stated, _ = _parse(SHIPPED.read_bytes(), SHIPPED)
    return stated, _resolve(stated, SHIPPED)


def _merge(own: _Stated) -> _Stated:
    """The shipped nouns under the user's. A user's word for a shipped noun ("couch" for "sofa") becomes its name."""
    shipped, known = _shipped()
    merged = dict(shipped)
    for name, facts in own.items():
        base = shipped.get(name, {"frequency": "common"})
        if name not in shipped and name in known and "broader" not in facts:
            same = known[name].name
            if same in own or same not in merged or same == ROOT:
                base = base | {"broader": same}
            else:
                base = merged.pop(same) | {"synonyms": (same, *known[same].synonyms)}
        # A general word that is listed bare is one that the user wants things named with.
        merged[name] = base | (facts or {"abstract": name == ROOT}) | {"synonyms": (*base.get("synonyms", ()), *facts.get("synonyms", ()))}

    # Each word means one noun, and the user's meaning wins.
    meant = {_key(word): name for name, facts in own.items() for word in (name, *facts.get("synonyms", ()))}
    return {
        name: facts | {"synonyms": tuple(w for w in dict.fromkeys(facts.get("synonyms", ())) if w != name == meant.get(_key(w), name))}
        for name, facts in merged.items()
    }


def _only(names: Iterable[str], whole: Vocabulary) -> Vocabulary:
    """Without words for walls, parts and people, each of them would get one of these names, so those stay too."""
    kept = {*names, *(name for name, noun in whole.items() if noun.role != "object")}
    general = {broader for name in kept for broader in whole.ancestors(name)} - kept
    nouns = (noun for name, noun in whole.items() if name in kept or name in general)
    return Vocabulary(noun if noun.name in kept else replace(noun, abstract=True) for noun in nouns)


@lru_cache(maxsize=4)
def _customized(text: bytes, path: Path) -> Vocabulary:
    listed, replaces = _parse(text, path)
    known = _shipped()[1]
    own = {singular(name) if name in known and known[name] is known.get(singular(name)) else name: facts for name, facts in listed.items()}
    if "broader" in own.get(ROOT, {}):
        raise SettingsError(f'In {path}, "{ROOT}" cannot have a broader word: it is the broadest.')
    nouns = _resolve(_merge(own), path)
    nouns = _only(own, nouns) if replaces else nouns
    for name, facts in own.items():
        for word in facts.get("synonyms", ()):
            if nouns[word].name != name:
                raise SettingsError(
                    f'In {path}, "{word}" cannot be a synonym of "{name}", because it already means "{nouns[word].name}". '
                    f'Remove it, or write "broader: {word}".'
                )
    return nouns


def load_vocabulary(path: str = "") -> Vocabulary:
    """The shipped nouns, extended or replaced by a user's YAML file."""
    if not path:
        return _shipped()[1]
    try:
        with Path(path).expanduser().open("rb") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read the vocabulary {path}: {error.strerror}") from None
    if len(text) > MOST_BYTES:
        raise SettingsError(f"The vocabulary {path} is larger than {MOST_BYTES // 1_000_000} MB. List fewer nouns.")
    return _customized(text, Path(path))
