fn main() -> std::process::ExitCode {
    kubectl_argocd_diff::main()
}
