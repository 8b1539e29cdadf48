"""Cheryl lists ten dates. She tells Albert the month of her birthday, and Bernard the day."""

from tom_graph import World, any_of, knows, knows_what, that

DATES = {"May": [15, 16, 19], "June": [17, 18], "July": [14, 16], "August": [14, 15, 17]}

world = World()
world.variable("birthday", "month", DATES)
world.variable("birthday", "day", range(14, 20))
world.law(
    any_of(
        that("birthday", "month", month) & that("birthday", "day", day)
        for month, days in DATES.items()
        for day in days
    )
)
world.reveal("albert", "birthday", "month")
world.reveal("bernard", "birthday", "day")

albert_knows = knows_what("albert", "birthday", "day")
bernard_knows = knows_what("bernard", "birthday", "month")
world.announce(~albert_knows & knows("albert", ~bernard_knows))  # "I don't, and nor does Bernard."
world.announce(bernard_knows)  # "At first I didn't, but now I do."
world.announce(albert_knows)  # "Then so do I."

print(*(world.mind().about("birthday", part).value for part in ("month", "day")))
