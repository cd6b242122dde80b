fn main() {
    // The folder is embedded in the binary, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=profiles");
}
