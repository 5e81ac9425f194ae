"""The little of a run's results.json that a list of runs or of groups needs. Every release has written it."""

import re

import msgspec

from regreport.archive.manifest import sha256
from regreport.document import Verdict
from regreport.wording import count, sentences

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z“])")


class _Gate(msgspec.Struct):
    status: str
    message: str


class _Finding(msgspec.Struct):
    severity: str
    message: str
    accepted: str | None = None
    cause: str | None = None


class _Model(msgspec.Struct):
    response: str
    predictors: list[str]


class _Recipe(msgspec.Struct):
    derive: dict[str, str]
    intercept: bool
    weights: str | None


class Outline(msgspec.Struct):
    """An overview has no model, and states its own reason."""

    verdict: Verdict
    reason: str = ""
    gates: list[_Gate] = []
    findings: list[_Finding] = []
    model: _Model | None = None
    recipe: _Recipe | None = None

    @property
    def trouble(self) -> str:
        """Why the verdict is not "sound", in brief; empty if it is."""
        if self.verdict == "sound":
            return ""
        if broken := [gate.message for gate in self.gates if gate.status == "fail"]:
            # A criterion may open with a name, whose case is the user's.
            return f"{re.sub('^the ', 'The ', '; '.join(broken))}."
        serious = [own for own in self.findings if own.severity == "serious" and not own.accepted]
        if not serious:
            return self.reason
        leading = next((own for own in serious if not own.cause), serious[0])
        more = f"{count(len(serious) - 1, 'more finding is', 'more findings are')} serious." if serious[1:] else None
        return sentences(_SENTENCE_END.split(leading.message)[0], more)

    @property
    def model_sha256(self) -> str:
        """Equal for runs that fit the same terms in the same way."""
        terms = self.model and (self.model.response, sorted(self.model.predictors))
        return sha256(msgspec.json.encode([terms, self.recipe], order="sorted"))
