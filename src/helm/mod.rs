//! The built-in Helm: chart files, values and capabilities in, manifests out.
