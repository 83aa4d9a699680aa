//! The model of a sync, beside the real kubectl and API server.
