//! `solve`, `perfect` and `audit`.
