"""The `vlm` engine: shows the best stored views to a vision-language model behind an OpenAI-compatible chat API."""

import base64
import json
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.error import HTTPError

from scene_reasoning.config import Settings
from scene_reasoning.query.grounding import sight
from scene_reasoning.query.parse.clock import take_time
from scene_reasoning.query.parse.normalize import plain
from scene_reasoning.query.parse.words import split
from scene_reasoning.query.program import Declined, refusal
from scene_reasoning.query.speech import ago, sentence, the
from scene_reasoning.scene.records import Answer, Scene, SceneObject

KEY = "SCENE_REASONING_VLM_KEY"
"""The environment variable for the server's API key. A setting would be published as a ROS parameter."""
_MOST_WAITING = 2
_MOST_PICTURES = 2
_MOST_BYTES = 1_000_000
_LONGEST_ANSWER = 200
_CONFIDENCE = 0.5
"""The API gives no probability, and small models are often wrong."""
_INSTRUCTION = 'Answer in a few words, from the pictures alone. If they do not show it, answer "unknown".'
_NOT_IN_A_PICTURE = re.compile(
    r"\b(who|whose|why|when|will|should|was|were|did|been|ago|since|before|usually|fit|safe|edible"
    r"|any(one|body)|some(one|body)|people|person|man|woman|guy|child)\b"
)
_QUESTION = re.compile(r"\b(what|which|how|whether|if|or)\b|^(is|are|does|do|has|have|read|can you (see|read|tell))\b")


def is_about_looks(question: str) -> bool:
    """Whether it asks how things look now. A picture shows no past, no reasons and no risks, and people are not stored."""
    text, time = take_time(plain(" ".join(split(question))))
    return not time and bool(_QUESTION.search(text)) and not _NOT_IN_A_PICTURE.search(text)


def _pictures(scene: Scene, things: Sequence[SceneObject]) -> list[sight.Picture]:
    if not things:
        return sight.latest_pictures(scene, _MOST_PICTURES)
    return [picture for thing in things for picture in sight.pictures_of(thing, scene, _MOST_PICTURES // len(things))]


def _spoken(question: str, said: str, things: tuple[SceneObject, ...], age: int) -> Answer:
    """The model's reply as an answer, from pictures of that age."""
    answer = " ".join("".join(letter if letter.isprintable() else " " for letter in said).split())[:_LONGEST_ANSWER].strip(' ."')
    if not answer or re.search(r"\b(unknown|unanswerable|cannot|can't|unclear|not (sure|visible))\b", answer.lower()):
        raise Declined("unsupported", "My pictures do not show that.")
    short = word[1].lower() if (word := re.match(r"(yes|no)(?:$|[,.])", answer, re.IGNORECASE)) else answer
    return Answer(question, "answered", short, f"{sentence(answer)} That is from a picture taken {ago(age)}.", things, _CONFIDENCE, "vlm")


class VisualEngine:
    """Visual question answering on crops of the object that a question names, or on the latest views if it names none."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._turns = settings, threading.Semaphore(_MOST_WAITING)

    def ask(self, question: str, scene: Scene) -> Answer:
        return self.submit(question, scene).result()

    def submit(self, question: str, scene: Scene, about: Answer | None = None) -> Future[Answer]:
        """Returns at once, and has its answer within `vlm_timeout`. `about` is the result of finding the question's subject."""
        reply: Future[Answer] = Future()
        things = about.objects[:_MOST_PICTURES] if about else ()

        def decline(declined: Declined) -> None:
            with suppress(InvalidStateError):
                reply.set_result(replace(refusal(question, declined, "vlm"), objects=declined.objects or things))

        def consult(pictures: list[sight.Picture]) -> None:
            hint = f"The pictures show {the(things[0])}. " if len(things) == 1 else ""
            try:
                said = self._completion([picture.jpeg for picture in pictures], f"{hint}{_INSTRUCTION}\nQuestion: {question}")
                with suppress(InvalidStateError):
                    reply.set_result(_spoken(question, said, things, scene.snapshot.stamp - min(one.stamp for one in pictures)))
            except Declined as declined:
                decline(declined)

        try:
            pictures = self._admitted(scene, about, things)
        except Declined as declined:
            decline(declined)
            return reply
        # The socket's timeout alone would let a server that trickles its reply take for ever.
        deadline = threading.Timer(self._settings.vlm_timeout, decline, [self._late()])
        deadline.daemon = True
        reply.add_done_callback(lambda _: deadline.cancel())
        deadline.start()
        threading.Thread(target=consult, args=[pictures], daemon=True).start()
        return reply

    def _admitted(self, scene: Scene, about: Answer | None, things: Sequence[SceneObject]) -> list[sight.Picture]:
        """The pictures to send, once a turn has been taken. Raises Declined if the model cannot be asked."""
        if not self._settings.vlm_url:
            raise Declined("unsupported", "No visual model is set up. Set vlm_url to use one.")
        if about and about.status != "answered":
            raise Declined(about.status, about.sentence, about.objects)
        if not (pictures := _pictures(scene, things)):
            raise Declined("not_seen", "I have no stored picture that shows it.")
        if not self._turns.acquire(blocking=False):
            raise Declined("unsupported", "The visual model is busy with other questions. Ask again in a moment.")
        return pictures

    def _late(self) -> Declined:
        return Declined("unsupported", f"The visual model did not answer within {self._settings.vlm_timeout:g} seconds.")

    def _completion(self, pictures: Sequence[bytes], text: str) -> str:
        """The model's reply. It gives the turn back."""
        try:
            return self._post(pictures, text)
        except TimeoutError:
            raise self._late() from None
        except HTTPError as error:
            error.close()
            said = f"The visual model's server refused with status {error.code}. Check vlm_url and vlm_model."
        except (OSError, HTTPException):
            said = "I cannot reach the visual model. Check that its server runs at vlm_url."
        except (ValueError, LookupError, TypeError, AttributeError):
            said = "The server at vlm_url did not reply as an OpenAI-compatible one does."
        finally:
            self._turns.release()
        raise Declined("unsupported", said)

    def _post(self, pictures: Sequence[bytes], text: str) -> str:
        content: list[dict[str, Any]] = [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}} for jpeg in pictures
        ]
        message = {"role": "user", "content": [*content, {"type": "text", "text": text}]}
        body = {"model": self._settings.vlm_model, "messages": [message], "max_tokens": 40, "temperature": 0}
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if (key := os.environ.get(KEY)) else {})
        url = self._settings.vlm_url.rstrip("/").removesuffix("/chat/completions")
        url += "/v1" * (url.count("/") == 2) + "/chat/completions"
        # With no handler for proxies or redirects, the pictures go to the named server and nowhere else.
        opener = request.OpenerDirector()
        for handler in (request.HTTPHandler, request.HTTPSHandler, request.HTTPErrorProcessor, request.HTTPDefaultErrorHandler):
            opener.add_handler(handler())
        with opener.open(request.Request(url, json.dumps(body).encode(), headers), timeout=self._settings.vlm_timeout) as response:
            return str(json.loads(response.read(_MOST_BYTES))["choices"][0]["message"]["content"].strip())
