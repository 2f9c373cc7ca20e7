//! Positions as SVG.
