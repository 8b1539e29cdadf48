"""SPARQL from outside, evaluated in worker processes that can be killed."""
