//! The alphabets of `random_password` and `random_string`.

use super::super::instances::Instance;
use super::super::{Evaluated, Evaluator};
use crate::value::{Hole, Symbols};

/// From internal/random/string.go in hashicorp/terraform-provider-random.
const DEFAULT_SPECIAL: &str = "!@#$%&*()-_=+[]{}<>:?";

impl<'w> Evaluator<'w> {
    pub(super) fn random_result(&mut self, instance: &Instance<'w>, computed: Hole) -> Evaluated {
        let special = self.argument_of(&instance.definition, "special", &instance.env)?;
        let chosen = self.argument_of(&instance.definition, "override_special", &instance.env)?;
        let has_special = special.is_null()
            || special.as_bool() == Some(true)
            || special.as_str() == Some("true");
        let alphabet = match chosen.as_str() {
            _ if !has_special => "",
            Some("") => DEFAULT_SPECIAL,
            Some(alphabet) => alphabet,
            None if chosen.is_null() => DEFAULT_SPECIAL,
            None => "",
        };
        let symbols = Symbols::of(alphabet);
        self.configured(
            instance,
            "result",
            Hole {
                symbols,
                ..computed
            },
        )
    }
}
