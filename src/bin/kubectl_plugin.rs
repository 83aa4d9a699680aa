//! The same program under the file name that kubectl looks for.

fn main() -> std::process::ExitCode {
    kubectl_argocd_diff::main()
}
