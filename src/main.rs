//! The `plylab` command.

fn main() -> std::process::ExitCode {
    plylab::run(&plylab::games::registry())
}
