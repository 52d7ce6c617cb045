"""The grammar of watches: "alert me if SUBJECT VERB [PLACE] [for DURATION]". The question engine reads the subject and the place."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scene_reasoning.query.parse.parser import MOST_CHARACTERS
from scene_reasoning.query.parse.words import joined, split
from scene_reasoning.query.program import Declined
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.times import UNIT, read_interval

Event: TypeAlias = Literal["leaves", "arrives", "moves", "replaced", "changes"]

ANYTHING = "anything"
_NOT_A_RULE = (
    "I did not understand that as a watch. I can tell when an object arrives, leaves, moves, is replaced or stays somewhere, "
    'as in "Tell me if the laptop leaves the desk".'
)
_POLITE = (
    r"(?:(?:please|hey|hi|ok|okay|robot|and|also|now|(?:can|could|would|will) you|i (?:want|need|would like) you to|i'd like you to) )*"
)
_ASKS = r"(?:tell (?:me|us)|say|(?:i|we) (?:want|need|would like) to know|i'd like to know)"
"""These also open questions: "Tell me if there is a mug"."""
_ALERTS = (
    r"(?:let (?:me|us|\w+) know|(?:alert|notify|warn|inform|ping|call|text|message|email|remind|wake|page) \w+"
    r"|alert|warn|notify|report|shout"
    r"|(?:send|give|raise|sound|set|trigger)(?: me| us)? (?:an?|the) [\w-]+|(?:i|we) (?:want|need|would like) (?:to be \w+|an? \w+))"
)
_IF = r"(?:if|when|whenever|once|as soon as|the moment|in case|(?:each|every|any|next) time)"
_LEAD = re.compile(rf"{_POLITE}(?:(?P<asks>{_ASKS})|{_ALERTS})(?: please| immediately| right away)? (?P<if>{_IF}) (?P<clause>.+)")
_TRAILING = re.compile(rf"{_POLITE}{_IF} (?P<clause>.+?)(?: then)? {_POLITE}(?:{_ASKS}|{_ALERTS})")
_GUARD = re.compile(
    rf"{_POLITE}(?:watch(?: over)?|guard|keep (?:an eye|watch|tabs) on|monitor(?= (?:the|my|our) )"
    rf"|(?:{_ALERTS}) (?:of|about|to) (?:any )?changes? \w+)"
    rf" (?!(?:is|was|on|in|near)\b)(?P<subject>.+?)(?: for me| for changes)?(?: and (?P<rest>(?:{_ASKS}|{_ALERTS}) .+))?"
)

_BE = r"(?:(?:is|are|gets?|has been|have been)(?: being| ever)?)"
_VERBS: dict[str, tuple[Event, ...]] = {
    rf"{_BE} (?:back|returned|put back|brought back)|(?:returns?|comes? back|reappears?)": ("arrives",),
    rf"(?:{_BE} )?(?:no longer|not)|isn't|aren't": ("leaves",),
    rf"{_BE} (?:taken(?: away)?|removed|stolen|gone|missing|picked up|away|absent)|go(?:es)? (?:missing|away)|leaves?|disappears?"
    r"|vanish(?:es)?": ("leaves",),
    rf"{_BE} (?:moved|shifted|touched|disturbed)|moves?|shifts?": ("moves",),
    rf"{_BE} (?:replaced|swapped|exchanged)": ("replaced",),
    rf"{_BE} (?:put(?: down)?|set down|placed|added|left(?! of)(?: behind| lying)?|dropped(?: off)?|brought|delivered|parked|blocking)"
    r"|appears?|arrives?|(?:shows?|turns?|ends?) up|enters?|blocks?|obstructs?|stays?|remains?|sits?|stands?": ("arrives",),
    rf"{_BE} changed|changes?|happens?": ("changes",),
}
_VERB = "|".join(_VERBS)
_ACTIVE = {
    "takes": "taken", "takes away": "taken", "steals": "taken", "removes": "taken", "picks up": "taken", "borrows": "taken",
    "moves": "moved", "touches": "moved", "replaces": "replaced", "returns": "returned", "brings back": "returned",
    "puts": "put", "places": "put", "leaves": "put", "drops": "put", "brings": "put", "adds": "put", "delivers": "put",
}  # fmt: skip
_PREPOSITIONS = {
    "on top of": "on", "onto": "on", "on": "on", "into": "in", "inside": "in", "in front of": "in front of", "in": "in", "at": "at",
    "near": "near", "by": "near", "next to": "next to", "beside": "next to", "under": "under", "behind": "behind",
    "away from": "", "out of": "", "off of": "", "off": "", "from": "", "to": "",
}  # fmt: skip
"""Each with the relation that it stands for. An empty one is "on or in"."""
_PREPOSITION = "|".join(_PREPOSITIONS)
_AWAY = ("away from", "out of", "off of", "off", "from")
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (rf"'s(?= (?:back|gone|missing|moved|taken|left|put|{_PREPOSITION})\b)|(?<=there)'s", " is"),
    (r"(?<= )(is|are) (\w+) or (?=\w+(?:ed|en)\b|gone|missing|put|left)", r"\1 \2 or \1 "),
    (r"\b(?:please|ever|again|any ?more|for me|thanks|thank you|unattended)\b", ""),
    (r"\b(?:something|anything|any ?(?:object|item|thing)s?|an (?:object|item)|things|stuff)\b(?: new| else)?", ANYTHING),
    (r"^(?:anything happens to|there (?:is|are) (?:a |any )?changes? to) (.+)", r"\1 changes"),
    (r"^there (?:is|are) (?:a |any )?changes?\b", "anything changes"),
    (rf"^(.+?) {_BE} (?:blocked|obstructed)\b", r"anything blocks \1"),
    (r"^you (?:see|find|spot|notice) (?!that )", "there is "),
    (rf"^there (?:is|are) (.+?)((?: (?:{_PREPOSITION}|for) .+)?)$", r"\1 appears\2"),
    (
        rf"^(?:some|any)(?:one|body) ({'|'.join(sorted(_ACTIVE, key=len, reverse=True))}) (.+?)(?: back| away| down)?"
        rf"((?: (?:{_PREPOSITION}|for) .+)?)$",
        lambda match: f"{match[2]} is {_ACTIVE[match[1]]}{match[3]}",
    ),
)
"""Other ways to say it become "SUBJECT VERB [PLACE]", in this order."""
_CLAUSE = re.compile(rf"(?P<subject>.+?)(?<! that)(?<! which) (?P<verbs>(?:{_VERB})(?:(?: or)? (?:{_VERB}))*)(?: (?P<place>.+))?")
_STATE = re.compile(rf"(?P<subject>.+?)(?<! that)(?<! which) (?P<verbs>is|are) (?P<place>(?:{_PREPOSITION}) .+)")
_DURATION = re.compile(
    rf" (?:for|(?=more than|longer than|over ))(?: ?(?:more than|longer than|over|at least))?"
    rf" ((?:\S+ ){{1,4}}?{UNIT}.*?)(?= (?:{_PREPOSITION}) |$)"
)
_CONDITIONS = re.compile(
    r"\b(?:after|before|during|while|unless|until|except|but|if|when|never|not|today|tonight|tomorrow|overnight|night|morning|evening"
    r"|weekends?|twice|times|for|than|(?:at|between|by) \d+|[ap]m)\b"
)
_QUESTION = re.compile(r"\b(?:is|are|was|were|has|have|had|did|do|does|can|could|there|you|i|last|left|went|came|took|got|\w+ed)\b|'s\b")
"""With one of these, a clause after "tell me if" may be about the present or the past."""
_PRESENT = re.compile(
    rf"\b(?:there (?:is|are|'s)|there's|you (?:see|find)|(?:is|are)(?: still)? (?:back|gone|missing|not|away|block\w+|{_PREPOSITION}))\b"
)


@dataclass(frozen=True)
class Rule:
    """A watch as it was read."""

    subject: str
    events: tuple[Event, ...]
    relation: str = ""
    """To the place: "on", "in", "near" and so on, or empty for on or in."""
    place: str = ""
    seconds: float = 0.0
    """How long the new state must last."""
    objects: tuple[int, ...] = ()
    """The ids that a definite subject meant when the watch was set."""
    zone: str = ""
    """The user's zone that the place names, if it does."""


def _plain(text: str) -> str:
    return joined(word for word in split(text) if word[0].isalnum() or word == "'s")


def read_rule(text: str, required: bool) -> Rule | None:
    """None for a sentence that does not ask for a watch, unless one is `required`. Raises Declined for a watch that cannot be read."""
    if len(text) > MOST_CHARACTERS // 4:
        if required or (_LEAD.match(_plain(text[: MOST_CHARACTERS // 4])) and not text.rstrip().endswith("?")):
            raise Declined("not_understood", f"That watch is too long. Keep it to {MOST_CHARACTERS // 4} characters.")
        return None
    plain = _plain(text)
    if guard := _GUARD.fullmatch(plain):
        clause = re.sub(r"\b(?:it|they)\b", lambda _: guard["subject"], guard["rest"] or "alert me if it changes")
        return read_rule(clause, True)
    if not (lead := _LEAD.fullmatch(plain) or _TRAILING.fullmatch(plain)):
        return _read_clause(plain) if required else None
    clause = lead["clause"]
    if required or not lead.groupdict().get("asks") or lead["if"] not in ("if", "when"):
        return _read_clause(clause)
    if re.search(r"\b(?:was|were|did|had|ha(?:s|ve) been)\b", clause) or (
        lead["if"] == "if" and _PRESENT.search(clause) and not _DURATION.search(clause)
    ):
        return None
    try:
        return _read_clause(clause)
    except Declined as declined:
        if declined.status == "not_understood" and _QUESTION.search(clause):
            return None
        raise


def _read_clause(clause: str) -> Rule:
    for pattern, replacement in _REWRITES:
        clause = " ".join(re.sub(pattern, replacement, clause).split())
    seconds = 0.0
    if duration := _DURATION.search(clause):
        clause, seconds = clause.replace(duration[0], ""), _seconds(duration[1])
    if not (match := _CLAUSE.fullmatch(clause) or _STATE.fullmatch(clause)):
        raise Declined("not_understood", _NOT_A_RULE)
    subject, events = match["subject"], _events(match["verbs"])
    place = re.fullmatch(rf"(?:({_PREPOSITION}) )?(.*)", re.sub(r"^(?:there|here|anywhere|somewhere)$", "", match["place"] or ""))
    assert place
    preposition, where = place[1] or "", place[2]
    if re.search(r"\b(?:has|have|had|was|were|does|do|did|doesn't|don't|will|you|i|nothing|nobody)\b", subject):
        raise Declined("not_understood", _NOT_A_RULE)
    if extra := _CONDITIONS.search(f"{subject} {match['place'] or ''}") or re.search(r"\b(?:and|or|to|onto|into)\b(?<!next to)", where):
        raise Declined("unsupported", f'I cannot keep the part of that watch from "{extra[0]}" on. A watch has one subject and one place.')
    if re.search(r"\b(?:not|n't)$", match["verbs"]) and not preposition and match["place"] not in ("there", "here"):
        raise Declined("not_understood", _NOT_A_RULE)
    if "moves" in events and (preposition in _AWAY or preposition in ("to", "onto", "into")):
        direction: Event = "leaves" if preposition in _AWAY else "arrives"
        events = tuple(dict.fromkeys(direction if event == "moves" else event for event in events))
    if seconds and events not in (("arrives",), ("leaves",)):
        raise Declined("unsupported", "A length of time goes with an object that stays somewhere, or stays away.")
    return Rule(subject, events, _PREPOSITIONS.get(preposition, ""), where, seconds)


def _events(verbs: str) -> tuple[Event, ...]:
    found: list[Event] = []
    for verb in re.findall(rf"(?:{_VERB})\b", verbs):
        found += next(events for pattern, events in _VERBS.items() if re.fullmatch(pattern, verb))
    if len(found) > 1 and " or " not in verbs:
        raise Declined("not_understood", _NOT_A_RULE)
    return tuple(dict.fromkeys(found)) or ("arrives",)


def _seconds(words: str) -> float:
    now = 2_000_000_000 * SECOND
    try:
        return (now - read_interval(f"{words} ago", now).start) / SECOND
    except ValueError:
        raise Declined("not_understood", f'I did not understand the time "{words}". Try "for ten minutes".') from None
