"""Executing the master notebook, and the bundle that is made from it."""

import warnings

warnings.filterwarnings("ignore", "DSA is deprecated")  # pyHanko imports it, and we never use it
