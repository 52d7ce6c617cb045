"""The grammar of teaching: "That is Anna's mug", "Call the bear Mr Bear", "That's not a bucket, it's a jug"."""

import re
import unicodedata
from typing import NamedTuple

from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.scene.vocabulary import MOST_LETTERS, Vocabulary

_POINTER = r"(?:that|this|it)(?: one| thing| object| here| there| over there)?"
_SUBJECT = rf"(?P<subject>{_POINTER}|(?:the|that|this|my|our) [^,;]+?|object \d+)"
_IS = r"(?: is| are|'s)(?: actually| really| in fact)?"
_OPENING = r"(?:(?:no|actually|ok|okay|hey|robot|please|remember(?: that)?|note that|by the way|from now on)[,:]? )*"
_CALL = r"(?:let's |let us |we |i )?(?:call|name)"
_KIND = r"(?P<word>an? [^,;]+?)"
_FORMS = [
    re.compile(rf"{_OPENING}{form}(?:,? (?:please|actually|from now on))?[.! ]*", re.IGNORECASE)
    for form in (
        rf"{_SUBJECT}(?:{_IS} not| isn't) (?P<old>[^,;.]+?)(?:[,;.:]| -)? (?:but|(?:it|that|this){_IS}) (?P<word>[^,;]+?)",
        rf"{_SUBJECT}{_IS} (?P<word>[^,;]+?),? not (?P<old>an? [^,;]+?)",
        rf"{_SUBJECT}(?:{_IS} (?:called|named|known as)|'s name is) (?P<name>[^,;]+?)",
        r"(?P<subject>its) name is (?P<name>[^,;]+?)",
        rf"{_CALL} (?P<subject>{_POINTER}|object \d+|(?:the|that|this) [^,;]+?) (?-i:(?P<name>[\"A-Z][^,;]*?))",
        rf"{_CALL} (?P<subject>{_POINTER}|object \d+) (?!(?:on|in|by|near|next|to|that)\b)(?P<name>[^,;]+?)",
        rf"{_SUBJECT} belongs to (?P<owner>[^,;]+?)",
        rf"{_SUBJECT}{_IS} (?P<owner>(?:[\w.-]+ )?[\w.-]+)'s",
        rf"{_SUBJECT}{_IS} {_KIND}",
        rf"{_SUBJECT}{_IS} (?P<name>(?:my|our|your|(?:[\w.-]+ )?[\w.-]+(?:'s|s')) [^,;]+?|(?-i:[A-Z][^,;]*?))",
        rf"(?P<subject>{_POINTER}){_IS} (?P<name>the [^,;]+?)",
    )
]
_NOT_A_NAME = re.compile(
    r"\b(?:is|are|was|it|not|right|isn't|on|in|at|near|under|behind|next to|than|you|what|where|which)\b"
    r"|^an? (?:very|really|pretty|nice|lovely|good|great|beautiful|cute|cool|funny|strange|weird|odd|ugly|bad|awful|terrible) ",
    re.IGNORECASE,
)
"""The words of a question or a place, or an opinion such as "a nice mug"."""

_UNFINISHED = re.compile(r" (?:the|an?|of|to|on|in|at|by|near|under|behind|beside|and)$", re.IGNORECASE)
"""A subject that ends so was cut from a question: "Name the thing next to the TV"."""
_REMARKS = re.compile(
    r"\b(?:answer|bit|day|deal|error|fact|fault|guess|help|idea|issue|joke|lie|lot|mess|mistake|no|one|pity|plan|point|problem|question"
    r"|relief|shame|start|surprise|test|thing|time|way|yes)$",
    re.IGNORECASE,
)
"""After "That is a", these words answer the robot and name no object."""


class Statement(NamedTuple):
    """A sentence that teaches."""

    subject: str
    """A description, or empty for "that"."""
    word: str
    """The name or the kind. A name may end in "'s", and then lacks its noun."""
    is_kind: bool
    hint: str
    """A noun that tells which object "that" is, or empty."""


def read_statement(text: str, nouns: Vocabulary) -> Statement | None:
    """None for a sentence that teaches nothing, and for any with a question mark."""
    if "?" in text or len(text) > 4 * MOST_LETTERS:
        return None
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").translate({0x201C: '"', 0x201D: '"'}).split())
    if not (match := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    if _UNFINISHED.search(match["subject"]):
        return None
    parts = {key: value.strip('"') for key, value in match.groupdict().items() if value}
    owner = parts.get("owner")
    word = ("my" if owner.lower() == "me" else f"{owner}'s") if owner else parts.get("word") or parts.get("name", "")
    is_kind = bool(re.match("an? ", word, re.IGNORECASE)) or ("old" in parts and word.islower() and "'" not in word)
    pointed = re.fullmatch(f"{_POINTER}|its", parts["subject"], re.IGNORECASE)
    head = noun_in(word, nouns)
    unmarked = not head and "old" not in parts and not re.search(r"\b(?:call|name|known|belongs)", text, re.IGNORECASE)
    # As in "That is the end" and "It is Monday".
    remark = word.lower().startswith("the ") or (parts["subject"].lower() == "it" and not is_kind and "'" not in word) or word.isupper()
    if not word or _NOT_A_NAME.search(word) or (unmarked and (remark or _REMARKS.search(word))):
        return None
    hint = noun_in(parts["old"], nouns) or parts["old"].split(" ", 1)[-1] if "old" in parts else "" if is_kind else head
    return Statement("" if pointed else re.sub("^(?:that|this|my|our) ", "the ", parts["subject"].lower()), word, is_kind, hint)


def noun_in(phrase: str, nouns: Vocabulary) -> str:
    """The longest ending of a phrase that is in the vocabulary, or nothing."""
    words = phrase.lower().split()
    return next((ending for start in range(len(words)) if (ending := " ".join(words[start:])) in nouns), "")


def cleaned(word: str) -> tuple[str, bool]:
    """A user's name or kind without its article, and whether it had an indefinite one."""
    word = " ".join(unicodedata.normalize("NFC", word).replace("\u2019", "'").split())
    if not 0 < len(word) <= MOST_LETTERS or not word.isprintable():
        raise SettingsError(f"A name has 1 to {MOST_LETTERS} printable characters.")
    bare = re.sub("^(?:an?|An?(?= [a-z])) ", "", word)
    return re.sub("^the ", "", bare), bare != word


def is_kind_of(word: str, thing: SceneObject, nouns: Vocabulary) -> bool:
    """Whether a label says what a thing is, as "defibrillator" does, and not which one, as "Anna's mug" and "visitor chair" do."""
    if word in nouns:
        return True
    head = noun_in(word, nouns)
    describes = head and (nouns.is_a(thing.label, head) or nouns.is_a(head, thing.label))
    return not describes and not re.search(r"['\d]|^(?:my|our|mr|mrs|ms|dr)\b", word) and singular(word.split()[-1]) != thing.label
