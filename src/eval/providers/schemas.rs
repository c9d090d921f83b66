//! Facts from providers' schemas, which cannot be read without running the providers.

/// Words that mark a secret, in the name of an argument or of a resource type. This is a heuristic.
const SECRET_WORDS: [&str; 5] = ["password", "secret", "token", "private_key", "sensitive"];

/// An argument with one of these endings refers to a secret and does not hold it, as `secret_id`
/// does.
const REFERENCE_SUFFIXES: [&str; 3] = ["name", "id", "arn"];

/// The arguments that hold the secret of a resource type that is named for one, such as
/// `kubernetes_secret`.
const CONTENT_ARGUMENTS: [&str; 3] = ["value", "data", "content"];

/// Sensitive arguments that no word gives away, by resource type.
const SECRET_ARGUMENTS: [(&str, &str); 1] = [
    // https://registry.terraform.io/providers/hashicorp/aws/latest/docs/resources/ssm_parameter
    ("aws_ssm_parameter", "value"),
];

/// The block that names a Kubernetes object. Configurations refer to it as `x.metadata[0].name`.
///
/// <https://registry.terraform.io/providers/hashicorp/kubernetes/latest/docs/resources/secret_v1#metadata>
pub(super) const KUBERNETES_METADATA: &str = "metadata";

/// The arguments of [`KUBERNETES_METADATA`] that identify the object, and so read back as they were
/// written.
pub(super) const KUBERNETES_IDENTITY: [&str; 2] = ["name", "namespace"];

/// Whether a provider is likely to mark this argument sensitive.
pub(super) fn is_secret_argument(resource_type: &str, argument: &str) -> bool {
    let has_secret_word = |name: &str| SECRET_WORDS.iter().any(|word| name.contains(word));
    let is_reference = REFERENCE_SUFFIXES
        .iter()
        .any(|suffix| argument.ends_with(suffix));
    if has_secret_word(argument) && !is_reference {
        return true;
    }
    if has_secret_word(resource_type) && CONTENT_ARGUMENTS.contains(&argument) {
        return true;
    }
    SECRET_ARGUMENTS.contains(&(resource_type, argument))
}

#[cfg(test)]
mod tests {
    use super::is_secret_argument;

    #[test]
    fn secret_arguments() {
        for (resource_type, argument, expected) in [
            ("aws_db_instance", "password", true),
            ("aws_db_instance", "username", false),
            ("aws_secretsmanager_secret_version", "secret_string", true),
            ("aws_secretsmanager_secret_version", "secret_id", false),
            ("kubernetes_secret", "data", true),
            ("kubernetes_secret", "type", false),
            ("kubernetes_config_map", "data", false),
            ("aws_ssm_parameter", "value", true),
            ("aws_ssm_parameter", "name", false),
        ] {
            assert_eq!(
                is_secret_argument(resource_type, argument),
                expected,
                "{resource_type}.{argument}"
            );
        }
    }
}
