"""Routes that ask about a world. Each is named for its method of `World` or `Mind`."""

from collections.abc import AsyncIterator
from types import GenericAlias
from typing import IO, Annotated, Any

import mimeparse
from fastapi import Depends, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import defstruct

from tom_graph.formats import results
from tom_graph.formats.files import SYNTAXES, syntax_named
from tom_graph.formats.tables.listings import BeliefRow
from tom_graph.formats.tables.writing import CSV_TYPE, Tabular
from tom_graph.interfaces import requests
from tom_graph.interfaces.http.bounds import CHUNK_BYTES, Spool
from tom_graph.interfaces.http.gate import Caller
from tom_graph.interfaces.http.routing import JSON_TYPE, Router
from tom_graph.planning.permission import permission
from tom_graph.sparql.querying import saved_queries as saved
from tom_graph.values.terms import Json
from tom_graph.world import scope_of

about_minds = Router(prefix="/api", tags=["Questions"])
foresight = Router(prefix="/api", tags=["Reasons and foresight"])
listings = Router(prefix="/api", tags=["Listings"])


class Overview(results.Shape):
    caller: results.Caller
    position: int

    @staticmethod
    def computed(result: Any) -> Json:
        return {"caller": result.grant}


class SavedQuery(results.Shape):
    question: str
    text: str


_BeliefRow = defstruct("BeliefRow", BeliefRow.__annotations__.items(), bases=(results.Shape,))


async def _wants_csv(request: Request) -> bool:
    try:
        accept = request.headers.get("accept", JSON_TYPE).lower()
        return bool(mimeparse.best_match([CSV_TYPE, JSON_TYPE], accept) == CSV_TYPE)
    except ValueError:
        return False


WantsCsv = Annotated[bool, Depends(_wants_csv)]


def _as_asked(table: Tabular, as_csv: bool) -> object:
    return Response(table.to_csv(), media_type=CSV_TYPE) if as_csv else table


@about_minds.result("/ask", results.Answer)
def ask(asked: requests.Ask, world: Caller) -> object:
    """Answer a question in English."""
    return asked.view(world).ask(asked.question, at=asked.at)


@about_minds.result("/about", results.Answer)
def about(asked: requests.About, world: Caller) -> object:
    """What a mind holds on a subject."""
    return asked.answer(world)


@about_minds.result("/believes", results.Belief)
def believes(asked: requests.Believes, world: Caller) -> object:
    """Whether a mind believes a proposition."""
    return asked.held(world).believes(*asked.triple, negated=asked.negated, at=asked.at)


@about_minds.result("/beliefs", list[results.Answer], also=(CSV_TYPE,))
def beliefs(asked: requests.MindAt, world: Caller, as_csv: WantsCsv) -> object:
    """Everything that a mind holds."""
    return _as_asked(asked.held(world).beliefs(at=asked.at), as_csv)


@about_minds.result("/history", list[results.Change])
def history(asked: requests.History, world: Caller) -> object:
    """Each change in what a mind held on a subject, oldest first."""
    return asked.held(world).history(asked.subject, asked.predicate)


@about_minds.result("/claims", list[results.HeardClaim])
def claims(asked: requests.Claims, world: Caller) -> object:
    """Who told a mind what about a subject, and why it took or refused each claim."""
    return asked.held(world).claims(asked.subject, asked.predicate, at=asked.at)


@about_minds.result("/recall", list[results.Message])
def recall(asked: requests.Recall, world: Caller) -> object:
    """Search the messages that reached a mind."""
    return asked.held(world).recall(asked.query, limit=asked.limit, at=asked.at)


@about_minds.result("/out-of-date", list[str])
def out_of_date(asked: requests.WhoAbout, world: Caller) -> object:
    """Who still holds what news that they missed has replaced for others."""
    return asked.view(world).out_of_date(asked.subject, asked.predicate, at=asked.at)


@about_minds.result("/briefing", results.Briefing)
def briefing(asked: requests.BriefingFor, world: Caller) -> object:
    """What an agent should have in mind before it speaks to an audience."""
    return asked.view(world).briefing(asked.agent, asked.audience, asked.about, asked.max_chars)


@about_minds.result("/first", results.Answer)
def first(asked: requests.History, world: Caller) -> object:
    """The first value that a mind held."""
    return asked.held(world).first(asked.subject, asked.predicate)


@about_minds.result("/compare", results.Difference)
def compare(asked: requests.Compare, world: Caller) -> object:
    """Where two minds agree, clash, or stand alone."""
    view = asked.view(world)
    return view.mind(*asked.mind).compare(view.mind(*asked.other), at=asked.at)


@about_minds.post("/who-knows")
def who_knows(asked: requests.WhoKnows, world: Caller) -> list[str]:
    """The agents whose answer on a subject is `known`."""
    return asked.view(world).who_knows(asked.subject, asked.predicate, asked.object, at=asked.at)


@about_minds.post("/who-believes")
def who_believes(asked: requests.WhoBelieves, world: Caller) -> list[str]:
    """The agents who believe a proposition, rightly or not."""
    return asked.view(world).who_believes(*asked.triple, negated=asked.negated, at=asked.at)


@about_minds.post("/who-is-wrong")
def who_is_wrong(asked: requests.WhoAbout, world: Caller) -> list[str]:
    """The agents whose belief on a subject clashes with reality."""
    return asked.view(world).who_is_wrong(asked.subject, asked.predicate, at=asked.at)


@about_minds.post("/who-is-ignorant")
def who_is_ignorant(asked: requests.WhoAbout, world: Caller) -> list[str]:
    """The agents who have no belief on a subject."""
    return asked.view(world).who_is_ignorant(asked.subject, asked.predicate, at=asked.at)


@about_minds.result("/shared-belief", results.SharedBelief)
def shared_belief(asked: requests.GroupBelieves, world: Caller) -> object:
    """Whether each member of a group believes a proposition."""
    view = asked.view(world)
    return view.shared_belief(asked.group, *asked.triple, negated=asked.negated, at=asked.at)


@about_minds.result("/common-belief", results.SharedBelief)
def common_belief(asked: requests.GroupBelieves, world: Caller) -> object:
    """Whether each believes it, and believes that each does, and so on without end."""
    view = asked.view(world)
    return view.common_belief(asked.group, *asked.triple, negated=asked.negated, at=asked.at)


@about_minds.post("/knows-whether")
def knows_whether(asked: requests.KnowsWhether, world: Caller) -> bool:
    """Whether a mind's last agent knows the answer, which those before it need not."""
    mind = asked.held(world)
    return mind.knows_whether(asked.subject, asked.predicate, asked.object, at=asked.at)


@about_minds.result("/holds", results.Truth)
def holds(asked: requests.Holds, world: Caller) -> object:
    """Whether a formula is true."""
    return asked.view(world).holds(asked.formula, at=asked.at)


@foresight.result("/why", results.Proof)
def why_answer(asked: requests.Why, world: Caller) -> object:
    """Why a mind holds what it does on a subject."""
    return asked.answer(world).why.as_json(asked.language, asked.register_)


@foresight.result("/why-of", results.Proof)
def why(asked: requests.WhyOf, world: Caller) -> object:
    """The proof of a conflict or a record."""
    proof = asked.view(world).why(asked.id, at=asked.at, depth=asked.depth)
    return proof.as_json(asked.language, asked.register_)


@foresight.result("/attitudes", list[Json])
def attitudes(asked: requests.MindAt, world: Caller) -> object:
    """A mind's desires, goals and intentions, the strongest first."""
    return asked.held(world).attitudes(at=asked.at)


@foresight.result("/predict", results.Forecast)
def predict(asked: requests.Predict, world: Caller) -> object:
    """What a mind's last agent will do next."""
    return asked.held(world).predict(at=asked.at, limit=asked.limit)


@foresight.result("/likely-goals", list[results.LikelyGoal])
def likely_goals(asked: requests.LikelyGoals, world: Caller) -> object:
    """What a mind's last agent wants, going by its acts. The likeliest comes first."""
    return asked.held(world).likely_goals(asked.options, asked.assuming, at=asked.at)


@foresight.post("/likely-places")
def likely_places(asked: requests.LikelyPlaces, world: Caller) -> dict[str, float]:
    """For each holder, the chance that a mind's last agent thinks that a thing may be in it."""
    mind = asked.held(world)
    return mind.likely_places(asked.thing, asked.goal, assuming=asked.assuming, at=asked.at)


@foresight.result("/plan", results.Plans)
def plan(asked: requests.PlanFor, world: Caller) -> object:
    """The shortest ways to make a formula hold. Nothing is stored."""
    return asked.view(world).plan(
        asked.formula,
        asked.actors,
        asked.max_steps,
        asked.honest,
        means=asked.means,
        most=asked.most,
        limit=asked.limit,
    )


@foresight.result("/misunderstandings", list[results.Misunderstanding])
def misunderstandings(asked: requests.Misunderstandings, world: Caller) -> object:
    """All of them, or those that one agent has a part in, with repairs."""
    return asked.view(world).misunderstandings(asked.agent, repairs=asked.repairs)


@foresight.result("/directives", list[results.Compliance])
def directives(asked: requests.Moment, world: Caller) -> object:
    """Each directive in force, with its alignment and its violations."""
    return asked.view(world).directives(at=asked.at)


@foresight.result("/check", results.Verdict)
def check(asked: requests.Check, world: Caller) -> object:
    """Whether an utterance, or any other items, would break a directive. Nothing is stored.

    A caller who is confined to an agent gets no `violations`, since they tell of other minds.
    """
    return permission(scope_of(asked.view(world)), asked.items)


@foresight.post("/ur-input")
def ur_input(asked: requests.UrInput, world: Caller) -> Json:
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


@foresight.post("/entity-state")
def entity_state(asked: requests.MindAt, world: Caller) -> Json:
    """A mind as an MPAI EntityState."""
    return asked.held(world).entity_state(at=asked.at)


@listings.result("/world", Overview, "GET")
def position(world: Caller) -> object:
    """What the caller's token allows, and the journal's position."""
    return world


@listings.result("/scenarios", list[results.Scenario], "GET")
def scenarios(world: Caller) -> object:
    """Those in which the caller may see anything."""
    return world.scenarios()


@listings.result("/saved-queries", dict[str, SavedQuery], "GET")
def saved_queries() -> object:
    """The analysts' queries. /sparql takes a name in place of a query."""
    return saved()


@listings.post("/agents")
def agents(asked: requests.Reading, world: Caller) -> list[str]:
    """A scenario's agents."""
    return asked.view(world).agents()


@listings.post("/records")
def records(asked: requests.Records, world: Caller) -> list[Json]:
    """MPAI Knowledge records, given and inferred, with their derived fields."""
    return asked.view(world).records(asked.form, at=asked.at, depth=asked.depth)


@listings.result("/all-beliefs", GenericAlias(list, _BeliefRow), also=(CSV_TYPE,))
def all_beliefs(asked: requests.Listing, world: Caller, as_csv: WantsCsv) -> object:
    """What every mind believes, as the rows of a table."""
    return _as_asked(asked.view(world).beliefs(at=asked.at, depth=asked.depth), as_csv)


@listings.result("/conflicts", list[results.Conflict], also=(CSV_TYPE,))
def conflicts(asked: requests.Conflicts, world: Caller, as_csv: WantsCsv) -> object:
    """Every conflict, resolved ones too, or those of one kind or status."""
    found = asked.view(world).conflicts(asked.kind, asked.status, at=asked.at, depth=asked.depth)
    return _as_asked(found, as_csv)


@listings.result("/false-beliefs", list[results.Conflict], also=(CSV_TYPE,))
def false_beliefs(asked: requests.Moment, world: Caller, as_csv: WantsCsv) -> object:
    """The current conflicts between an agent's own belief and reality."""
    return _as_asked(asked.view(world).false_beliefs(at=asked.at), as_csv)


@listings.result("/lies", list[results.Lie])
def lies(asked: requests.Moment, world: Caller) -> object:
    """Every claim that its speaker did not believe, with whom it deceived."""
    return asked.view(world).lies(at=asked.at)


@listings.result("/breaches", list[results.Breach])
def breaches(asked: requests.Listing, world: Caller) -> object:
    """Where reality or a mind does not fit the shapes that were added."""
    return asked.view(world).breaches(at=asked.at, depth=asked.depth)


@listings.post("/stats")
def stats(asked: requests.Reading, world: Caller) -> Json:
    """MPAI's metrics: latency by stage, each mind's coverage, and the accuracy of predictions."""
    return asked.view(world).stats()


@listings.post(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {syntax.media_type: {} for syntax in SYNTAXES}}},
)
def export(asked: requests.Export, world: Caller, request: Request) -> StreamingResponse:
    """All that the caller may see, as RDF."""
    spool = Spool(request.scope["response_bytes"])
    try:
        asked.view(world).export(
            spool,
            format=asked.format,
            at=asked.at,
            depth=asked.depth,
            mind=asked.mind,
            include="all",
            derived=asked.derived,
            history=asked.history,
        )
    except BaseException:
        spool.close()
        raise
    return StreamingResponse(_chunks(spool), media_type=syntax_named(asked.format).media_type)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
