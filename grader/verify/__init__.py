"""Tests a set itself: right answers must earn full marks, and wrong ones must not."""
