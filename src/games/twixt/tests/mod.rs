mod model;
mod play;
mod rules;
mod wide;

use super::Twixt;
use crate::arena::configure;

fn twixt(settings: &str) -> Twixt {
    configure(settings).unwrap()
}
