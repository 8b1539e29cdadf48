"""Keeps each player's possibilities through a game of Cluedo. It sees every hand."""

from math import log2

from tom_graph import World, all_of, any_of, exactly, that

SUSPECTS = ["Scarlett", "Mustard", "White", "Green", "Peacock", "Plum"]
WEAPONS = ["candlestick", "dagger", "pipe", "revolver", "rope", "spanner"]
ROOMS = ["kitchen", "ballroom", "conservatory", "dining room", "billiard room", "library"]
ROOMS += ["lounge", "hall", "study"]
KINDS = [SUSPECTS, WEAPONS, ROOMS]
CARDS = [card for kind in KINDS for card in kind]
ENVELOPE = "envelope"


def has(holder, card):
    return that(card, "located_in", holder)


class Assistant:
    def __init__(self, hands):
        """`hands` has each player's cards, and those in the envelope."""
        self.hands = hands
        self.players = [holder for holder in hands if holder != ENVELOPE]
        self.world = world = World()
        self._showings = 0
        for player in self.players:
            world.agent(player)
        for card in CARDS:
            world.variable(card, "located_in", hands)
        for holder, hand in hands.items():
            for card in hand:
                world.set(card, "located_in", holder, witnesses=[])
        for player in self.players:
            for card in CARDS:
                world.reveal(player, whether=has(player, card))
        for kind in KINDS:
            world.law(exactly(1, (has(ENVELOPE, card) for card in kind)))
        for player in self.players:
            world.law(exactly(len(hands[player]), (has(player, card) for card in CARDS)))

    def cannot_show(self, player, suggestion):
        self.world.announce(~any_of(has(player, card) for card in suggestion))

    def shows(self, player, asker, suggestion, card):
        self.world.add(self._showing(player, asker, suggestion, card))
        self._showings += 1

    def suspects(self, player):
        """The cards that may be in the envelope, for all that a player can tell."""
        mind = self.world.mind(player)
        return [card for card in CARDS if not mind.believes(card, object=ENVELOPE, negated=True)]

    def best_to_show(self, player, asker, suggestion):
        """The card that leaves the asker in most doubt of the envelope; None if they have none."""

        def doubt_after(card):
            mind = self.world.what_if(self._showing(player, asker, suggestion, card)).mind(asker)
            chances = (mind.about(c).possible.get(ENVELOPE) for c in self.suspects(asker))
            return -sum(chance * log2(chance) for chance in chances if chance)

        cards = [card for card in suggestion if card in self.hands[player]]
        return max(cards, key=doubt_after) if len(cards) > 1 else next(iter(cards), None)

    def solution(self, player):
        """The three cards, once a player knows them."""
        suspects = self.suspects(player)
        return suspects if len(suspects) == len(KINDS) else None

    def _showing(self, player, asker, suggestion, card):
        """Which card is shown is a variable of its own. The table sees only that there is one."""
        showing = {"subject": f"showing {self._showings + 1}", "predicate": "card"}
        is_theirs = all_of(that(**showing, object=c).implies(has(player, c)) for c in suggestion)
        return [
            {"declare": "variable", **showing, "values": suggestion},
            {"event": "set", **showing, "object": card, "witnesses": []},
            {"event": "reveal", "to": [player, asker], "what": showing},
            {"event": "announce", "that": is_theirs},
        ]
