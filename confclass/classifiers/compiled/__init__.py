"""Loops that Numba compiles. Import them inside the function that needs them: Numba is slow to load."""
