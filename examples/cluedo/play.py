"""A six-player game, with the assistant's advice: python examples/cluedo/play.py [SEED]"""

import sys
from itertools import cycle
from random import Random

from assistant import CARDS, ENVELOPE, KINDS, Assistant

PLAYERS = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]


def deal(rng):
    envelope = [rng.choice(kind) for kind in KINDS]
    rest = rng.sample([card for card in CARDS if card not in envelope], len(CARDS) - len(KINDS))
    hands = {player: rest[seat :: len(PLAYERS)] for seat, player in enumerate(PLAYERS)}
    return hands | {ENVELOPE: envelope}


def take_turn(assistant, asker, rng):
    suspects = assistant.suspects(asker)
    suggestion = [rng.choice([card for card in kind if card in suspects]) for kind in KINDS]
    print(f"{asker} suggests {', '.join(suggestion)}.", end=" ")
    seat = PLAYERS.index(asker)
    for player in PLAYERS[seat + 1 :] + PLAYERS[:seat]:
        if card := assistant.best_to_show(player, asker, suggestion):
            assistant.shows(player, asker, suggestion, card)
            choices = len(set(suggestion) & set(assistant.hands[player]))
            print(f"{player} shows {card}{', which gives least away' * (choices > 1)}.")
            return
        assistant.cannot_show(player, suggestion)
    print("Nobody can show a card.")


rng = Random(int(sys.argv[1]) if sys.argv[1:] else 1)
assistant = Assistant(deal(rng))
for asker in cycle(PLAYERS):
    if not assistant.solution(asker):
        take_turn(assistant, asker, rng)
    if solution := assistant.solution(asker):
        print(f"{asker} accuses: {', '.join(solution)}.")
        print(assistant.world.mind(asker).about(solution[1]).why.tree())
        assert solution == assistant.hands[ENVELOPE]
        break
