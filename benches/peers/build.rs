//! Compiles the `minimax` crate's own Connect Four example from the downloaded package, so that we copy none of it.

fn main() {
    println!("cargo::rerun-if-env-changed=MINIMAX_DIR");
    let package = std::env::var("MINIMAX_DIR").expect("benches/harness.py sets MINIMAX_DIR");
    let module =
        format!("#[path = {:?}]\n#[allow(clippy::all)]\nmod connect4;\n", format!("{package}/examples/connect4.rs"));
    std::fs::write(format!("{}/example.rs", std::env::var("OUT_DIR").unwrap()), module).unwrap();
}
