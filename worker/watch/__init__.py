"""Tests of fairness that may be looked at after every round. Pure: no I/O and no clock."""
