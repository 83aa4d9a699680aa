//! The Helm and Kustomize that each release of Argo CD bundles.
