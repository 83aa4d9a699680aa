//! The model of a sync, beside the real kubectl and API server.

mod differential;
mod faults;
mod schemas;
mod surprises;

crate::support::scenario::scenarios! {
    app_moves_between_sets,
    child_override_in_cluster,
    values_object_null,
    claim_becomes_hook,
    only_a_hook_changes,
    recreate_under_server_side_apply,
    role_ref_is_recreated,
    shared_resource_fails_sync,
    skipped_crd_stays,
    first_server_side_sync,
    generate_name_without_hook,
    repeated_env_tidied,
    replace_drops_field,
    second_protocol_on_port,
    second_protocol_reverted,
    string_data_key_dropped,
    token_secret_never_pruned,
    service_account_dropped,
    too_large_for_client_side,
}
