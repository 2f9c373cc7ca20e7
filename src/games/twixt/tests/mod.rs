mod model;
mod play;
mod rules;

use super::Twixt;
use crate::arena::configure;

fn twixt(settings: &str) -> Twixt {
    configure(settings).unwrap()
}
