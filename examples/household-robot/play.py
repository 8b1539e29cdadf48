"""A robot sees Mum search, and helps her without spoiling a surprise.

python examples/household-robot/play.py
"""

from pathlib import Path

from tom_graph import World, knows_what

world = World()
world.add(Path(__file__).with_name("morning.jsonl"))
mum = world.mind("robot", "mum")  # Only what the robot saw.

goal = mum.likely_goals()[0]
wanted = goal.object
print(f"Mum seems to want the {wanted} ({goal.probability:.0%}):")
for clue in goal.acts_for:
    print(f"  {clue.act}")

thought, is_in = mum.about(wanted, at="heads-left").value, world.mind("robot").about(wanted).value
print(f"She thought that it was in the {thought}, but it is in the {is_in}.")

for holder, chance in mum.likely_places(wanted).items():
    if chance:
        verdict = world.check({"event": "look", "who": "mum", "into": holder})
        print(f"She may try the {holder} ({chance:.0%}). {verdict.why}".strip())

plan = world.plan(knows_what("mum", wanted) & ~knows_what("mum", "birthday cake"), "robot")[0]
print(plan.why)
world.add(plan.items)
print(f"Now she will make for the {mum.predict()[0].makes_for}.")
