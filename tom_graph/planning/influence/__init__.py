"""Planning what people come to believe: the shortest ways to make a formula hold."""
