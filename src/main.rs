fn main() -> std::process::ExitCode {
    nodecast::main(std::env::args_os())
}
