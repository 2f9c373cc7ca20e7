//! Not written yet.

pub(super) fn register(_registry: &mut crate::arena::Registry) {}
