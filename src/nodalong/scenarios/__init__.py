"""Scenario tests: people, faults and expectations, run over many seeds."""
