"""Bayes' rule over an agent's goal, its hunches and how erratic it is, one act at a time.

A *hunch* is that the thing may be in some holder. The agent picks among its leads in proportion to
their pulls, so an act has the chance N / S: the pull that leads to it, over all pull. Both depend
on the hunches. Since 1 / S is the integral of exp(-uS) over u, and that is a product over the
holders, the mean over all sets of hunches is one integral, and nothing has to be sampled. After
each act the hunches are taken to be independent again (assumed density filtering).
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tom_graph.planning.goals.leads import Pull

Array = NDArray[np.float64]

HUNCH = 0.5
"""The chance of each hunch before any act."""
NOISE = 0.02, 0.1, 0.3
"""How often an agent acts at random. Each is as likely at first, and the acts tell which it is."""
MOVING_ON = 0.5
"""The chance in each turn that an agent takes up another goal, once its own is met."""
DRIFT = 0.005
"""The same before it is met."""

_STEP = 0.8
_NODES = np.exp(np.arange(-10, 8, _STEP))
"""Values of u, for the trapezoid rule in log u. They suit total pulls from 0.01 to 100."""


class Posterior(Struct, frozen=True):
    goals: list[float]
    hunches: list[list[float]]
    """For each goal, the chance of each hunch if that is the goal."""
    turns: list[tuple[list[float], list[float], float]]
    """The chance of each goal before the act, and that of the act: with each goal, and in all."""


def posterior(
    pulls: Sequence[Sequence[Pull]],
    priors: Sequence[float],
    holders: Sequence[str],
    ways: Sequence[Sequence[tuple[float, float]]],
    by_chance: Sequence[float],
) -> Posterior:
    """`pulls` and `priors` are by goal, and `ways` by holder."""
    if not priors:
        return Posterior([], [], [])
    prior, noise = np.array(priors)[:, None], np.array(NOISE)
    joint = prior * np.full(len(NOISE), 1 / len(NOISE))
    hunches = np.full((*joint.shape, len(holders)), HUNCH)
    weights, chances = np.array(ways, float).reshape(len(holders), len(by_chance), 2).T
    masks = {
        among: [holder in among for holder in holders]
        for among in {pull.open for row in pulls for pull in row}
    }
    turns = []
    for n, turn in enumerate(zip(*pulls, strict=True)):
        if n:
            leaving = joint * np.array([[MOVING_ON if pull.is_met else DRIFT] for pull in turn])
            fresh = prior * leaving.sum(0)
            joint = joint - leaving + fresh
            hunches += (fresh / joint)[..., None] * (HUNCH - hunches)
        slip = noise * by_chance[n]
        chance = np.array([[pull.followed / pull.total] for pull in turn]) * (1 - noise) + slip
        if rows := [row for row, pull in enumerate(turn) if pull.open]:
            searching = [turn[row] for row in rows]
            is_open = np.array([masks[pull.open] for pull in searching])[:, None]
            held = hunches[rows]
            meant, and_hunch = _searching(searching, held * is_open, weights[n], chances[n])
            chance[rows] = found = meant * (1 - noise) + slip
            both = and_hunch * (1 - noise)[:, None] + held * slip[:, None]
            hunches[rows] = np.where(is_open, both / found[..., None], held)
        share, joint = joint.sum(1), joint * chance
        turns.append((share.tolist(), (joint.sum(1) / share).tolist(), float(joint.sum())))
        joint /= joint.sum()
    goals = joint.sum(1)
    means = (hunches * joint[..., None]).sum(1) / goals[:, None]
    return Posterior(goals.tolist(), means.tolist(), turns)


def _searching(
    pulls: Sequence[Pull], hunches: Array, weights: Array, chances: Array
) -> tuple[Array, Array]:
    """The chance that the agent means the act, and that it does so and has each hunch."""
    total, followed = np.array([(pull.total, pull.followed) for pull in pulls]).T[..., None, None]
    having = hunches[..., None, :] * np.exp(-np.outer(_NODES, weights))
    either = having + (1 - hunches)[..., None, :] + np.finfo(float).tiny
    density = either.prod(-1) * (np.exp(-total * _NODES) * _NODES * _STEP)
    given_u = having / either
    leading = weights * chances
    meant = density * (followed + given_u @ leading)
    with_hunch = (meant[..., None, :] @ given_u)[..., 0, :]
    # In its own term of N, a hunch that is given counts in full, and not by its chance.
    for k in np.flatnonzero(leading):
        own = given_u[..., k]
        with_hunch[..., k] += (density * own * (1 - own)).sum(-1) * leading[k]
    mean = meant.sum(-1)
    return mean, np.minimum(with_hunch, mean[..., None])
