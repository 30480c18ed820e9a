"""Tests of which settings differ, on one data set and across many."""
