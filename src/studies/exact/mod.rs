//! Measuring against the truth: `solve` and `audit`.
