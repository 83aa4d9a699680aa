//! The workflow in `docs/ci.md`, as it is written there.

use super::code_blocks;
use crate::support::{Sandbox, tools};

#[test]
fn the_workflow_is_valid_and_fits_the_action() {
    let workflow = code_blocks(include_str!("../../../docs/ci.md"), "yaml")[0];
    let sandbox = Sandbox::new();
    // actionlint checks the inputs of an action that is in the same repository.
    let local = workflow.replace("OWNER/kubectl-argocd-diff@VERSION", "./");
    assert_ne!(local, workflow);
    (sandbox.repo)
        .write("action.yml", include_str!("../../../action.yml"))
        .write(".github/workflows/argocd-diff.yaml", local);
    let lint = sandbox.program(tools::path("actionlint"), &[]);
    lint.run().assert_code(0);
}
