"""Routes that explain, predict, and say what may be said."""

from fastapi import APIRouter

from tom_graph.interfaces.http.callers import Caller
from tom_graph.interfaces.wire import requests, responses
from tom_graph.planning.compliance import permission
from tom_graph.world import scope_of

router = APIRouter(prefix="/api", tags=["Reasons and foresight"])


@router.post("/why", response_model=responses.Proof)
def why_answer(asked: requests.Why, world: Caller) -> object:
    """Why a mind holds what it does on a subject."""
    return asked.answer(world).why.as_json(asked.language, asked.register_)


@router.post("/why-of", response_model=responses.Proof)
def why(asked: requests.WhyOf, world: Caller) -> object:
    """The proof of a conflict or a record."""
    proof = asked.view(world).why(asked.id, at=asked.at, depth=asked.depth)
    return proof.as_json(asked.language, asked.register_)


@router.post("/attitudes", response_model=list[responses.Item])
def attitudes(asked: requests.MindAt, world: Caller) -> object:
    """A mind's desires, goals and intentions, the strongest first."""
    return asked.held(world).attitudes(at=asked.at)


@router.post("/predict")
def predict(asked: requests.Predict, world: Caller) -> responses.Forecast:
    """What a mind's last agent will do next."""
    return responses.forecast_of(asked.held(world).predict(at=asked.at, limit=asked.limit))


@router.post("/misunderstandings", response_model=list[responses.Misunderstanding])
def misunderstandings(asked: requests.Misunderstandings, world: Caller) -> object:
    """All of them, or those that one agent has a part in, with repairs."""
    return asked.view(world).misunderstandings(asked.agent, repairs=asked.repairs)


@router.post("/directives", response_model=list[responses.Compliance])
def directives(asked: requests.Moment, world: Caller) -> object:
    """Each directive in force, with its alignment and its violations."""
    return asked.view(world).directives(at=asked.at)


@router.post("/check", response_model=responses.Permission)
def check(asked: requests.Check, world: Caller) -> object:
    """Whether an utterance, or any other items, would break a directive. Nothing is stored."""
    return permission(scope_of(asked.view(world)), asked.items)


@router.post("/ur-input")
def ur_input(asked: requests.UrInput, world: Caller) -> requests.Json:
    """What to say to a user, as an MPAI PGM-URI."""
    return asked.view(world).ur_input(
        asked.user,
        asked.question,
        speaker=asked.speaker,
        language=asked.language,
        register=asked.register_,
        intent=asked.intent,
        target=asked.target,
        predicate=asked.predicate,
        da_input_id=asked.da_input_id,
    )


@router.post("/entity-state")
def entity_state(asked: requests.MindAt, world: Caller) -> requests.Json:
    """A mind as an MPAI EntityState."""
    return asked.held(world).entity_state(at=asked.at)
