"""Conversations: pronouns, elliptical follow-ups, the reply to "Which one?", and small talk."""

import hashlib
import re
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from scene_reasoning.query.lexicon import ATTRIBUTE_WORDS, number_in
from scene_reasoning.query.parse import templates
from scene_reasoning.query.parse.clock import take_time
from scene_reasoning.query.parse.normalize import plain, spelled_out
from scene_reasoning.query.parse.parser import Known, Parser, words_of
from scene_reasoning.query.program import ATTRIBUTES, EVENTS, PLACES, Condition, Declined, Program, Things
from scene_reasoning.query.speech import MOST_OFFERED
from scene_reasoning.scene.english import singular
from scene_reasoning.scene.records import Answer
from scene_reasoning.scene.vocabulary import Vocabulary

EXPIRY = 300.0
"""Seconds of silence after which a conversation starts afresh."""
_MOST_CONVERSATIONS = 1000
_REPLIES = {
    "hello": "Hello. What are you looking for?",
    "you are welcome": "You are welcome.",
    "goodbye": "Goodbye.",
    "all right": "All right.",
    "help": "I remember what is where, and what has changed. Ask me where something is, what is on a table, whether a place is clear, "
    "or what happened since this morning.",
}
_PRONOUN = re.compile(
    r"\b(?:(?:that|this) one|it(?! (?:true|correct|the case))|its|them|they(?! (?:put|leave|keep|move|take|hid))"
    r"|(?:that|this|those|these)(?=$| (?:in|on|made|moved?|been|before)\b))\b"
)
_RESUMPTIVE = re.compile(r"\b(?:it|them|they|(?<=there )(?:one|any|some)\b(?=$| (?:a|in|on|here|left)\w*)|(?:one|any|some)$)\b")
_WHOLE_QUESTION = re.compile(r"wh|any|(?:how|is|are|was|were|do|does|did|has|have|can|could)\b")
_ANTECEDENTS = frozenset({"everything", "anything", "something", "thing", "things"})
_FOLLOW_UP = re.compile(r"(?:and )?(?:what|how) about (.+)|(?:and|no ,?|i meant?) ?(?:i meant? )?(.+)")
_ORDINALS = {"first": 0, "former": 0, "second": 1, "latter": 1, "third": 2, "fourth": 3, "last": -1}
_SECOND_QUESTION = re.compile(r" (?:[?.,;] (?:and )?|and )(?=(?:what|where|when|how|which|is|are|has|was|did)\b)")


@dataclass
class Context:
    """What one conversation has been about."""

    program: Program | None = None
    answer: Answer | None = None
    topic: Things | None = None
    """What "it" means."""
    found: Things | None = None
    """What the last answer named, which "that" and "them" mean."""
    unclear: Things | None = None
    """The description about which the last answer asked "Which one?"."""
    heard: float = 0.0

    def remember(self, program: Program, answer: Answer, unclear: Things | None) -> None:
        subject = program.operands[0]
        targets = [thing for thing in answer.objects if thing.id not in answer.landmarks]
        found = None
        if targets and answer.status != "ambiguous":
            several = len(targets) > 1
            found = Things(subject.noun or ("" if several else targets[0].label), plural=several, ids=tuple(thing.id for thing in targets))
        anchors = [anchor for condition in subject.conditions if condition.kind != "except" for anchor in condition.anchors]
        if self.topic and self.topic.ids and any(anchor.ids == self.topic.ids for anchor in anchors):
            pass  # "What is next to it?" stays with its topic.
        elif found and not (found.plural and not subject.noun and anchors):
            self.topic = found
        else:
            self.topic = replace(subject, definite=True) if subject.noun else next(iter(anchors), None)
        self.program, self.answer, self.found, self.unclear = replace(program, aside=""), answer, found, unclear

    def forget(self, answer: Answer, topic: Things | None) -> None:
        """After a sentence that gave no program, only the thing that it named is remembered."""
        self.program = self.found = self.unclear = None
        self.answer, self.topic = answer, topic


class Conversations:
    """The context of each conversation, until it expires. Any thread may use it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._contexts: OrderedDict[bytes, Context] = OrderedDict()
        self._clock, self._turn = clock, threading.Lock()

    def context(self, conversation: str) -> Context:
        """A question with no conversation gets a context of its own."""
        if not conversation:
            return Context()
        key, now = hashlib.sha256(conversation.encode(errors="surrogatepass")).digest(), self._clock()
        with self._turn:
            context = self._contexts.pop(key, None)
            context = context if context and now - context.heard <= EXPIRY else Context()
            context.heard = now
            self._contexts[key] = context
            if len(self._contexts) > _MOST_CONVERSATIONS:
                self._contexts.popitem(last=False)
        return context


def small_talk(question: str, context: Context) -> Answer | None:
    """The reply to a greeting, to thanks, or to a question about the robot or its last answer. None for anything else."""
    text = spelled_out(" ".join(word for word in words_of(question) if word[0].isalnum() or word == "'s")) or question.lower().strip(" ?.!")
    said = templates.section("small_talk")
    kind = next((kind for kind in said if templates.fits(f"[ok | okay | hey | so | sorry] [robot] ({said[kind]}) [mate]", text)), None)
    if kind is None:
        return None
    if kind in _REPLIES:
        return Answer(question, "answered", kind, _REPLIES[kind], confidence=1.0)
    if not (last := context.answer):
        return Answer(question, "not_understood", None, "I have not said anything yet.")
    if kind == "again":
        return replace(last, question=question)
    if last.status != "answered":
        return Answer(question, "answered", "not sure", f"I gave no answer. {last.sentence}", confidence=1.0)
    sure = "quite sure" if last.confidence >= 0.9 else "fairly sure" if last.confidence >= 0.7 else "not very sure"
    return replace(last, question=question, answer=sure, sentence=f"I am {sure}. {last.sentence}")


def parts_of(question: str) -> list[str]:
    """The questions of a sentence that asks several, as in "Is there a mug, and what colour is it?"."""
    return _SECOND_QUESTION.split(plain(" ".join(words_of(question))), maxsplit=2)


class Interpreter:
    """Reads one sentence in the light of a conversation."""

    def __init__(self, parser: Parser, vocabulary: Vocabulary, context: Context, names: Known) -> None:
        self._parser, self._vocabulary, self._context, self._names = parser, vocabulary, context, names

    def program(self, question: str) -> tuple[Program, float]:
        """The program and the confidence in it. Raises Declined."""
        text = plain(" ".join(words_of(question)))
        follow_up = _FOLLOW_UP.fullmatch(text)
        fragment = (follow_up[1] or follow_up[2]) if follow_up else text
        if not _WHOLE_QUESTION.match(fragment):
            with suppress(Declined):
                if program := self._chosen(fragment) or self._elliptical(fragment, bool(follow_up)) or self._named(fragment):
                    return program, 0.9
            with suppress(Declined):
                if turned := self._topic_last(text):
                    return self._parser.parse(turned, self._names)
        try:
            return self._whole(fragment if follow_up and _WHOLE_QUESTION.match(fragment) else text or question)
        except Declined as declined:
            for words in self._remarks(text):
                with suppress(Declined):
                    program, confidence = self._whole(words["question"])
                    return replace(program, aside=words["remark"]), confidence
            raise declined from None

    def _remarks(self, text: str) -> Iterator[dict[str, str]]:
        """The ways to cut a sentence into a question and a remark that names no thing, look, number or time."""
        for words in filter(None, (templates.slots(template, text) for template in templates.section("remarks"))):
            remark = words["remark"].split()
            named = any(singular(word) in self._vocabulary or word in ATTRIBUTE_WORDS for word in remark)
            if not named and number_in(remark) is None and not take_time(words["remark"])[1]:
                yield words

    def _named(self, text: str) -> Program | None:
        """A sentence that only names a thing asks where it is."""
        things = self.description(text)
        known = things.ids or things.noun in self._vocabulary or things in self._names.values()
        bare = all(one.kind in (*ATTRIBUTES, "owner") for one in things.conditions) and not re.search(
            r"\b(got|have|there|here|see)\b", text
        )
        return Program("where", (things,)) if known and bare else None

    def _topic_last(self, text: str) -> str | None:
        """Makes "is the box on the table" of "I cannot find the box. Is it on the table?"."""
        for template in templates.section("topic_first"):
            words = templates.slots(template, text)
            if words and (pronoun := _RESUMPTIVE.search(words["question"])) and self._parser.description(words["a"], self._names).noun:
                noun = re.sub(r"^(?:the|my|our|an?|some) ", "", words["a"])
                article = {"one": "a", "any": "any", "some": "any"}.get(pronoun[0], "the")
                return f"{words['question'][: pronoun.start()]}{article} {noun}{words['question'][pronoun.end() :]}"
        return None

    def description(self, text: str) -> Things:
        text = plain(" ".join(words_of(text)))
        return self._with_noun(self._parser.description(*self.referring(text)))

    def referring(self, text: str) -> tuple[str, Known]:
        """The text, and the meanings of its names and of its first pronoun."""
        known, context = dict(self._names), self._context
        if (topic := context.topic) and topic.ids and not topic.plural:
            other = Things(topic.noun, (Condition("except", (topic,)),))
            known |= dict.fromkeys(("other one", f"other {topic.noun}"), other)
        if pronoun := _PRONOUN.search(text):
            several = pronoun[0] in ("they", "them", "those", "these")
            latest = context.found if context.found and context.found.plural == several else None
            meant = context.topic if pronoun[0] in ("it", "its") else latest or context.topic
            if meant:
                # A word that no sentence holds marks the place, since "it" may occur again.
                text = text[: pronoun.start()] + "the referent" + " 's" * (pronoun[0] == "its") + text[pronoun.end() :]
                known["referent"] = meant
        return text, known

    def _whole(self, text: str) -> tuple[Program, float]:
        pronoun = _PRONOUN.search(text)
        referring, known = self.referring(text)
        if not pronoun:
            program, confidence = self._parser.parse(text, known)
            return program.rewritten(self._with_noun), confidence
        # A pronoun that follows a noun may mean that noun: "the mug, where is it?".
        before = text[: pronoun.start()].split()[1:]
        inner = any(word in self._vocabulary or word in _ANTECEDENTS for word in before) or "referent" not in known
        inner |= bool(re.match(r"(before|after|when|until) (it|they)\b", text))
        failure = Declined("not_understood", f'I do not know what "{pronoun[0]}" means here. Name the thing.')
        for attempt in dict.fromkeys([text, referring] if inner else [referring]):
            try:
                program, confidence = self._parser.parse(attempt, known)
            except Declined as declined:
                failure = declined if "referent" in known or pronoun.start() > len(text) / 2 > 12 else failure
                continue
            subject = program.operands[0]
            bound = subject.noun or (subject.said and subject.conditions) or not _ANTECEDENTS.isdisjoint(before)
            if attempt != text or bound or pronoun[0] in ("that", "this", "they"):
                return program.rewritten(self._with_noun), confidence
        raise failure

    def _with_noun(self, things: Things) -> Things:
        """In "the red one", "one" stands for the noun that was last talked about."""
        topic = self._context.topic
        return replace(things, noun=topic.noun) if topic and things.stands_for_a_noun else things

    def _chosen(self, text: str) -> Program | None:
        """The last question again, for the candidate that a reply to "Which one?" picks."""
        unclear, program, answer = self._context.unclear, self._context.program, self._context.answer
        if not (unclear and program and answer):
            return None
        ids = tuple(thing.id for thing in answer.objects)
        if ordinal := re.fullmatch(rf"(?:the )?({'|'.join(_ORDINALS)})(?: one)?", text):
            offered, place = ids[:MOST_OFFERED], _ORDINALS[ordinal[1]]
            if place >= len(offered):
                return None
            meant = Things(unclear.noun, ids=(offered[place],))
        elif re.fullmatch(r"(both|all|any|either)(?: of them| one)?", text):
            every = text.startswith(("both", "all"))
            meant = Things(unclear.noun, plural=every, ids=ids if every else ids[:1])
        else:
            place_only = re.match(r"(on|in|under|by|near|next to|beside|behind) ", text)
            said = self.description(
                f"the one {text}" if place_only else text if " " in text or text in self._vocabulary else f"the {text} one"
            )
            if not said.ids and said.noun not in ("", unclear.noun) and not self._vocabulary.is_a(said.noun, unclear.noun):
                return None
            meant = said if said.ids else replace(said, noun=said.noun or unclear.noun, ids=ids)
        return program.rewritten(
            lambda things: (
                meant if things.noun == unclear.noun and things.conditions == unclear.conditions[: len(things.conditions)] else things
            )
        )

    def _elliptical(self, text: str, marked: bool) -> Program | None:
        """The last question again, with another thing, place or time. Unless it is `marked` by "and", a noun starts a new question."""
        if not (program := self._context.program):
            return None
        rest, when = take_time(text)
        if text == "before that" and program.operation == "where" and program.time:
            return replace(program, operation="track", time=None)
        if when or text in ("before", "before that", "earlier", "last time"):
            return None if rest and when else replace(program, time=when or self._parser.parse(f"where was the mug {text}")[0].time)
        subject = program.operands[0]
        if re.match(r"(on|in|under|by|near|next to|beside|behind|above) ", text):
            places = self.description(f"the thing {text}").conditions
            if program.operation == "verify":
                return replace(program, tests=places)
            kept = tuple(condition for condition in subject.conditions if condition.kind not in PLACES)
            return replace(program, operands=(replace(subject, conditions=kept + places), *program.operands[1:]))
        if not marked and not re.match(r"the (other\b|\w+ ones?$)", text):
            return None
        things = self.description(text)
        if not subject.noun and (link := next((one for one in subject.conditions if one.anchors), None)):
            things = replace(
                subject, conditions=tuple(replace(one, anchors=(things,)) if one is link else one for one in subject.conditions)
            )
        elif program.operation in ("exist", "count"):
            inherited = EVENTS | (frozenset() if any(one.kind in PLACES for one in things.conditions) else PLACES)
            things = replace(things, definite=False).that(*(one for one in subject.conditions if one.kind in inherited))
        return replace(program, operands=(things, *program.operands[1:]))
