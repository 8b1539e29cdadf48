"""Questions about one mind or many, and their answers and proofs."""
