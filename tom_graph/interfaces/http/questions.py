"""Routes that ask about minds. Each is named for its method of `World` or `Mind`."""

from fastapi import APIRouter

from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.wire import requests, responses

router = APIRouter(prefix="/api", tags=["Questions"])


@router.post("/ask", response_model=responses.Answer)
def ask(asked: requests.Ask, world: Caller) -> object:
    """Answer a question in English."""
    return asked.view(world).ask(asked.question)


@router.post("/about", response_model=responses.Answer)
def about(asked: requests.About, world: Caller) -> object:
    """What a mind holds on a subject."""
    return asked.answer(world)


@router.post("/believes", response_model=responses.Belief)
def believes(asked: requests.Believes, world: Caller) -> object:
    """Whether a mind believes a proposition."""
    return asked.held(world).believes(*asked.triple, negated=asked.negated, at=asked.at)


@router.post("/beliefs", response_model=list[responses.Answer])
def beliefs(asked: requests.MindAt, world: Caller) -> object:
    """Everything that a mind holds."""
    return asked.held(world).beliefs(at=asked.at)


@router.post("/history", response_model=list[responses.Change])
def history(asked: requests.History, world: Caller) -> object:
    """Each change in what a mind held on a subject, oldest first."""
    return asked.held(world).history(asked.subject, asked.predicate)


@router.post("/first", response_model=responses.Answer)
def first(asked: requests.History, world: Caller) -> object:
    """The first value that a mind held."""
    return asked.held(world).first(asked.subject, asked.predicate)


@router.post("/compare", response_model=responses.Difference)
def compare(asked: requests.Compare, world: Caller) -> object:
    """Where two minds agree, clash, or stand alone."""
    view = asked.view(world)
    return view.mind(*asked.mind).compare(view.mind(*asked.other), at=asked.at)


@router.post("/who-knows")
def who_knows(asked: requests.WhoKnows, world: Caller) -> list[str]:
    """The agents whose answer on a subject is `known`."""
    return asked.view(world).who_knows(asked.subject, asked.predicate, asked.object, at=asked.at)


@router.post("/who-believes")
def who_believes(asked: requests.WhoBelieves, world: Caller) -> list[str]:
    """The agents who believe a proposition, rightly or not."""
    return asked.view(world).who_believes(*asked.triple, negated=asked.negated, at=asked.at)


@router.post("/who-is-wrong")
def who_is_wrong(asked: requests.WhoAbout, world: Caller) -> list[str]:
    """The agents whose belief on a subject clashes with reality."""
    return asked.view(world).who_is_wrong(asked.subject, asked.predicate, at=asked.at)


@router.post("/who-is-ignorant")
def who_is_ignorant(asked: requests.WhoAbout, world: Caller) -> list[str]:
    """The agents who have no belief on a subject."""
    return asked.view(world).who_is_ignorant(asked.subject, asked.predicate, at=asked.at)


@router.post("/shared-belief", response_model=responses.SharedBelief)
def shared_belief(asked: requests.GroupBelieves, world: Caller) -> object:
    """Whether each member of a group believes a proposition."""
    view = asked.view(world)
    return view.shared_belief(asked.group, *asked.triple, negated=asked.negated, at=asked.at)


@router.post("/common-belief", response_model=responses.SharedBelief)
def common_belief(asked: requests.GroupBelieves, world: Caller) -> object:
    """Whether each believes it, and believes that each does, and so on without end."""
    view = asked.view(world)
    return view.common_belief(asked.group, *asked.triple, negated=asked.negated, at=asked.at)
