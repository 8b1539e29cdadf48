"""Every kind of item. The journal, JSON and RDF all follow this list."""

from tom_graph.values.aims import Action, Desire, Directive, Goal, Intention
from tom_graph.values.contexts import Context
from tom_graph.values.domain import Ontology, Rule, Shapes
from tom_graph.values.items import (
    Agent,
    Container,
    Enter,
    Exclusive,
    Group,
    Leave,
    Look,
    Move,
    Place,
    PolicyChange,
    Predicate,
    Record,
    Retract,
    Review,
    Set,
    Tell,
    Trust,
)
from tom_graph.values.labels import Label

AnyItem = (
    Record
    | Enter
    | Leave
    | Move
    | Look
    | Set
    | Tell
    | Place
    | Container
    | Agent
    | Group
    | Trust
    | Predicate
    | Exclusive
    | PolicyChange
    | Label
    | Ontology
    | Rule
    | Shapes
    | Desire
    | Goal
    | Intention
    | Action
    | Directive
    | Context
    | Retract
    | Review
)
