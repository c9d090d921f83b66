fn main() -> std::process::ExitCode {
    tfpayload::run()
}
